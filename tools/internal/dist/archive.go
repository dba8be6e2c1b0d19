package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"time"
)

// file has nothing of the machine that built it: no owner, date or umask.
type file struct {
	name    string
	data    []byte
	program bool
}

func (f file) mode() fs.FileMode {
	if f.program {
		return 0o755
	}
	return 0o644
}

// packTar and packZip make an archive that unpacks into one folder of its own name.
func packTar(folder string, files []file, date time.Time) (file, error) {
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	archive := tar.NewWriter(packer)
	for _, f := range files {
		header := &tar.Header{Name: folder + "/" + f.name, Size: int64(len(f.data)), Mode: int64(f.mode()), ModTime: date}
		if err := archive.WriteHeader(header); err != nil {
			return file{}, err
		}
		if _, err := archive.Write(f.data); err != nil {
			return file{}, err
		}
	}
	err := errors.Join(archive.Close(), packer.Close())
	return file{name: folder + ".tar.gz", data: out.Bytes()}, err
}

func packZip(folder string, files []file, date time.Time) (file, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		header := &zip.FileHeader{Name: folder + "/" + f.name, Method: zip.Deflate, Modified: date.UTC()}
		header.SetMode(f.mode())
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return file{}, err
		}
		if _, err := entry.Write(f.data); err != nil {
			return file{}, err
		}
	}
	err := archive.Close()
	return file{name: folder + ".zip", data: out.Bytes()}, err
}

package main

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// showIfUnseen puts an error in a dialog, if the console will not outlast the program and the error has gone
// to no file either. That is so after a double-click.
func showIfUnseen(message string) {
	kind, _ := windows.GetFileType(windows.Handle(os.Stderr.Fd())) // it is unknown once the console has closed
	if kind == windows.FILE_TYPE_DISK || kind == windows.FILE_TYPE_PIPE || processesOnConsole() > 1 {
		return
	}
	text, err := windows.UTF16PtrFromString(message)
	if err == nil {
		_, _ = windows.MessageBox(0, text, windows.StringToUTF16Ptr("Backstep cannot run"), windows.MB_ICONERROR|windows.MB_SETFOREGROUND)
	}
}

func processesOnConsole() uintptr {
	var first uint32
	count, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetConsoleProcessList").Call(uintptr(unsafe.Pointer(&first)), 1)
	return count
}

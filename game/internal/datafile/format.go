package datafile

// FormatKey is the key with which every file begins.
const FormatKey = "format"

// ReadFormat reads the format of the file whose top table is t. It returns 0 if that is above newest.
func (t *Table) ReadFormat(newest int) int {
	switch {
	case !t.Has(FormatKey):
		t.Failf(FormatKey, "format is missing; begin the file with format = %d", newest)
		t.file.format = newest
	case t.IsText(FormatKey):
		t.Failf(FormatKey, "format is a number; remove the quotes, as in format = %d", newest)
		t.file.format = newest
	default:
		t.file.format = int(t.Override(FormatKey, 1, Range{1, 1 << 20}))
	}
	if t.file.format > newest {
		t.Failf(FormatKey, "this release reads up to format %d; update Backstep, or set format = %[1]d", newest)
		return 0
	}
	return t.file.format
}

// Since reports whether the file has at least the format that brought keys. If it has not, any of
// them that is set is a mistake.
func (t *Table) Since(format int, keys ...string) bool {
	if t.file.format >= format {
		return true
	}
	for _, key := range keys {
		if t.node.Fields[key] != nil {
			t.Skip(key)
			t.Failf(key, "%s needs format = %d at the top of this file; backstep upgrade sets it", key, format)
		}
	}
	return false
}

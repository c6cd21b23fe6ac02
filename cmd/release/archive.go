package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"time"
)

// pack returns an archive of one folder, with nothing in it of the machine or the moment: a zip for Windows, else a tar.
func pack(folder string, files []file, date time.Time) (name string, data []byte, err error) {
	var out bytes.Buffer
	if strings.Contains(folder, "windows") {
		z := zip.NewWriter(&out)
		for _, f := range files {
			header := &zip.FileHeader{Name: folder + "/" + f.name, Method: zip.Deflate, Modified: date}
			header.SetMode(f.mode)
			w, err := z.CreateHeader(header)
			if err == nil {
				_, err = w.Write(f.data)
			}
			if err != nil {
				return "", nil, err
			}
		}
		err = z.Close()
		return folder + ".zip", out.Bytes(), err
	}
	compressed := gzip.NewWriter(&out)
	t := tar.NewWriter(compressed)
	for _, f := range files {
		err := t.WriteHeader(&tar.Header{Name: folder + "/" + f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: date})
		if err == nil {
			_, err = t.Write(f.data)
		}
		if err != nil {
			return "", nil, err
		}
	}
	err = errors.Join(t.Close(), compressed.Close())
	return folder + ".tar.gz", out.Bytes(), err
}

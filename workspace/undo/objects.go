package undo

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"gatepost/workspace/file"
)

// cloneFrom is the size from which a copy tries to share the file's blocks.
const cloneFrom = 256 << 10

// errUnreadable marks a fault of the file that is saved, not of the store.
var errUnreadable = errors.New(unreadable.why())

func (s *Store) objectPath(id string) string {
	name := file.Digest(id)
	return filepath.Join(s.dir, "objects", name[:1], name[1:])
}

// scramble turns a small file's bytes into its object's, and back. It keeps copies of
// secret files from being found by a search or an indexer. The key is the
// content's digest, which only the records that need the object hold.
func scramble(data []byte, id string) []byte {
	block, err := aes.NewCipher([]byte(id))
	if err != nil || len(data) >= cloneFrom {
		return data // no digest has such an id, so reading it fails
	}
	out := make([]byte, len(data))
	cipher.NewCTR(block, make([]byte, aes.BlockSize)).XORKeyStream(out, data)
	return out
}

// hasObject reports whether the store has an object, and keeps Prune from taking it just now.
func (s *Store) hasObject(id string, size int64) bool {
	path := s.objectPath(id)
	st, err := file.Lstat(path)
	return err == nil && st.Size == size && os.Chtimes(path, time.Time{}, time.Now()) == nil
}

// putBytes stores data under its digest.
func (s *Store) putBytes(data []byte) (content, error) {
	sum := sha256.Sum256(data)
	saved := content{place: inStore, id: string(sum[:])}
	if s.hasObject(saved.id, int64(len(data))) {
		return saved, nil
	}
	return saved, writeWhole(s.objectPath(saved.id), func(out *os.File) error {
		_, err := out.Write(scramble(data, saved.id))
		return err
	})
}

// putFile stores the content of a regular file of about the given size, and returns its real size.
func (s *Store) putFile(path string, size int64) (content, int64, error) {
	if size < cloneFrom {
		data, _, err := file.ReadBytes(path, s.limits.FileBytes)
		if err != nil {
			return content{}, 0, errUnreadable
		}
		saved, err := s.putBytes(data)
		return saved, int64(len(data)), err
	}
	out, err := createTemp(filepath.Join(s.dir, "objects"))
	if err != nil {
		return content{}, 0, err
	}
	defer os.Remove(out.Name()) // fails once the copy has its name
	if err := errors.Join(copyFile(out, path), out.Close()); err != nil {
		return content{}, 0, err
	}
	// The copy is hashed, as the file may be changing.
	id, size, err := hashFile(out.Name())
	if err == nil && size < cloneFrom {
		return s.putFile(out.Name(), size) // it has shrunk
	}
	saved := content{place: inStore, id: id}
	if err != nil || s.hasObject(id, size) {
		return saved, size, err
	}
	if err := os.MkdirAll(filepath.Dir(s.objectPath(id)), 0o700); err != nil {
		return saved, size, err
	}
	return saved, size, file.Rename(out.Name(), s.objectPath(id))
}

// copyFile fills an empty file with a regular file's content, by a reflink where it can.
func copyFile(to *os.File, from string) error {
	in, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return errUnreadable
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return errUnreadable
	}
	if clone(to, in) {
		return nil
	}
	_, err = io.Copy(to, io.LimitReader(in, info.Size()))
	return err
}

func hashFile(path string) (id string, size int64, err error) {
	in, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer in.Close()
	hash := sha256.New()
	size, err = io.Copy(hash, in)
	return string(hash.Sum(nil)), size, err
}

// readObject returns an object's bytes, once they match its name.
func (s *Store) readObject(id string, size int64) ([]byte, error) {
	data, _, err := file.ReadBytes(s.objectPath(id), size)
	data = scramble(data, id)
	if sum := sha256.Sum256(data); err != nil || string(sum[:]) != id {
		return nil, errors.New("its saved copy is missing or damaged")
	}
	return data, nil
}

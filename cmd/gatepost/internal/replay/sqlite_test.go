package replay

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gatepost/workspace/fixture"
)

func rows(path, table string, columns ...string) (list []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	db, err := openDatabase(file)
	if err != nil {
		return nil, err
	}
	defer db.close()
	err = db.scan(table, columns, func(row [][]byte) { list = append(list, string(row[0])) })
	return list, err
}

// The real SQLite holds the database open, with rows in its log and a transaction unfinished.
func TestALiveDatabase(t *testing.T) {
	for _, pageSize := range []int{512, 4096, 65536} {
		path := filepath.Join(t.TempDir(), "live.db")
		cmd := exec.Command(fixture.Need(t, "sqlite3"), "-init", os.DevNull, path)
		stdin, _ := cmd.StdinPipe()
		stdout, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		const fill = `insert into part with recursive n(i) as (select %d union all select i+1 from n where i < %d) select i, i*1.5, printf('%%.*c', i*i/5+1, 'x') || i from n;`
		fmt.Fprintf(stdin, "pragma page_size=%d; pragma journal_mode=wal; pragma wal_autocheckpoint=0; pragma cache_size=2;"+
			"create table part (id integer, other decimal(4, 2), `data` text);"+fill+"pragma wal_checkpoint;"+fill+"delete from part where id = 1; begin;"+fill+"select 'ready';\n",
			pageSize, 1, 500, 501, 700, 701, 800)
		for in := bufio.NewScanner(stdout); in.Scan() && in.Text() != "ready"; {
		}
		got, err := rows(path, "part", "data")
		stdin.Close()
		err = errors.Join(err, cmd.Wait())
		if err != nil || len(got) != 699 {
			t.Fatalf("pages of %d: %d rows, %v", pageSize, len(got), err)
		}
		for i, text := range got {
			if n := i + 2; text != strings.Repeat("x", n*n/5+1)+fmt.Sprint(n) {
				t.Fatalf("pages of %d: row %d is wrong", pageSize, n)
			}
		}
	}
}

func TestADamagedDatabaseIsAnError(t *testing.T) {
	whole, err := os.ReadFile("testdata/home/opencode/opencode.db")
	if err != nil {
		t.Fatal(err)
	}
	path, dice, failures := filepath.Join(t.TempDir(), "x.db"), rand.New(rand.NewPCG(1, 2)), 0
	for range 500 {
		data := []byte(string(whole))
		for range 20 {
			data[dice.IntN(len(data))] = byte(dice.Uint32())
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := rows(path, "part", "data"); err != nil {
			failures++
		}
	}
	if failures == 0 {
		t.Error("no damage was noticed")
	}
}

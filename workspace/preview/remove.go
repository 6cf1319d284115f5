package preview

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"gatepost/workspace/display"
	"gatepost/workspace/file"
)

// filesPerFolder is how many files of a folder are named.
const filesPerFolder = 5

func planRemove(args []string) probe {
	a, ok := parseArguments(args, "-r -R --recursive", "-d --dir", "-f --force", "-v --verbose", "-i -I --interactive")
	if !ok || len(a.operands) == 0 {
		return nil
	}
	return func(ctx context.Context, dir string) (impact Impact, ok bool) {
		dir, err := file.Real(dir)
		var t tally
		for i, operand := range a.operands {
			if err != nil || ctx.Err() != nil {
				return impact, false
			}
			first := len(t.paths)
			line, folder := t.remove(dir, operand, a)
			if i >= maxListed {
				continue
			}
			if !folder {
				first = len(t.paths)
			}
			files := t.paths[first:]
			if len(files) == 0 {
				impact.Lines = append(impact.Lines, operand+": "+line)
			}
			impact.list(operand+": "+line, relative(dir, files[:min(len(files), filesPerFolder)]), len(files))
		}
		if more := len(a.operands) - maxListed; more > 0 {
			impact.Lines = append(impact.Lines, "and "+count(more, "more path"))
		}
		t.report(&impact, dir)
		return impact, true
	}
}

// remove counts one operand of rm, and says what becomes of it.
func (t *tally) remove(dir, operand string, a arguments) (line string, folder bool) {
	filename, err := locate(dir, operand)
	var st file.Stat
	if err == nil {
		st, err = file.Lstat(filename)
	}
	switch name := path.Base(operand); {
	case operand == "" || file.Missing(err):
		return "does not exist", false
	case err != nil:
		t.partial = true
		return "cannot be examined: " + err.Error(), false
	case name == "." || name == "..":
		return "rm refuses this name", false
	case t.seen[filename]:
		return "counted above", false
	case st.Mode&fs.ModeSymlink != 0:
		t.add(filename, false)
		target, _ := os.Readlink(filename)
		return "a link to " + target + ", which stays", false
	case !st.Mode.IsDir():
		t.add(filename, false)
		return display.Size(st.Size), false
	case a.has("-r") || a.has("-d") && isEmpty(filename):
		return "a folder with " + t.add(filename, true).String(), true
	}
	return "a folder, which stays without -r", false
}

func isEmpty(folder string) bool {
	dir, err := file.OpenDir(folder)
	if err != nil {
		return false
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(1)
	return len(names) == 0
}

// planFind turns find -delete into the same search that only prints. It passes
// on no word that it does not know to be a test.
func planFind(args []string) probe {
	const (
		plain  = "( ) ! -not -a -and -o -or -true -false -empty -depth -xdev -mount -readable -writable -executable -nouser -nogroup -daystart"
		valued = "-name -iname -path -ipath -wholename -iwholename -lname -regex -iregex -regextype -type -xtype -size -perm -links -user -group " +
			"-uid -gid -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -maxdepth -mindepth"
	)
	start := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	if start < 0 {
		return nil
	}
	search, deletes := slices.Clone(args[:start]), false
	for i := start; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-delete":
			search = append(search, "(", "-depth", "-print0", ")")
			deletes = true
		case arg == "-print" || arg == "-print0":
			search = append(search, "-true")
		case slices.Contains(strings.Fields(plain), arg):
			search = append(search, arg)
		case slices.Contains(strings.Fields(valued), arg) && i+1 < len(args):
			i++
			search = append(search, arg, args[i])
		default:
			return nil
		}
	}
	if !deletes {
		return nil
	}
	return func(ctx context.Context, dir string) (impact Impact, ok bool) {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		dir, err := file.Real(dir)
		if err != nil {
			return impact, false
		}
		found, err := runSystem(ctx, dir, 0, "find", search...)
		if err != nil && len(found) == 0 {
			return impact, false
		}
		t := tally{amount: amount{partial: err != nil}}
		for _, name := range found {
			if filename, err := locate(dir, name); err == nil && name != "." {
				t.add(filename, false)
			}
		}
		if t.files > 0 {
			impact.list("", relative(dir, t.paths), t.files)
		} else {
			impact.list("", found, len(found))
		}
		t.report(&impact, dir)
		if slices.Contains(search, "-empty") && len(found) > 0 {
			impact.Lines = append(impact.Lines, "A folder that this leaves empty can be deleted too.")
		}
		return impact, true
	}
}

package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"gatepost/workspace/file"
	"gatepost/workspace/preview"
)

// HookTimeout is the time that an agent must give the hook.
const HookTimeout = 15 * time.Minute

// maxFile is the size limit of an agent's settings file.
const maxFile = 8 << 20

// InstallOptions say whose settings are meant.
type InstallOptions struct {
	Dirs file.Dirs
	// Project is the absolute folder of one project. Empty means the user's own
	// settings, which apply everywhere.
	Project string
}

// Plan is a change to an agent's settings that has not been made yet.
type Plan struct {
	// Changes is empty when the files are already as they should be.
	Changes []Change
	// Next says what is left for the user to do after an installation.
	Next string

	dirs    file.Dirs
	program string // the registered program; empty when uninstalling
}

// Change is what a Plan does to one file.
type Change struct {
	Path string

	before, after string // empty for no file
	edit          edit
}

// edit turns a file's text into its next. Empty text stands for no file.
type edit func(text string) (string, error)

// Install plans the registration of the hook with an agent. It also brings an
// earlier registration up to date.
func Install(opts InstallOptions, name string) (*Plan, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	program, err := stableProgram(opts.Dirs)
	if err != nil {
		return nil, err
	}
	d, shell := Named(name), ShellValue(opts.Dirs)
	plan := &Plan{Next: d.Hooks.Next, dirs: opts.Dirs, program: program}
	if err := plan.add(d.hookFile(opts), d.addHook(program, shell)); err != nil {
		return plan, err
	}
	return plan, plan.markShell(d, opts, shell)
}

// Uninstall plans the removal of what Install added, and of nothing else.
func Uninstall(opts InstallOptions, name string) (*Plan, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	d := Named(name)
	plan := &Plan{dirs: opts.Dirs}
	if err := plan.add(d.hookFile(opts), d.removeHook()); err != nil {
		return plan, err
	}
	return plan, plan.markShell(d, opts, "")
}

// hookFile is where the agent's registration belongs.
func (d *Descriptor) hookFile(opts InstallOptions) string {
	place := d.Hooks.UserFile
	if opts.Project != "" {
		place = d.Hooks.ProjectFile
	}
	return d.Path(place, opts.Dirs.Home, opts.Project)
}

// addHook is the edit that registers program in the hook file.
func (d *Descriptor) addHook(program, shell string) edit {
	if plugin := d.Hooks.Plugin; plugin != nil {
		return plugin.replaceWith(plugin.text(program, shell))
	}
	return func(text string) (string, error) { return d.entryFile().register(text, program, shell) }
}

// removeHook is the edit that undoes addHook.
func (d *Descriptor) removeHook() edit {
	if plugin := d.Hooks.Plugin; plugin != nil {
		return plugin.replaceWith("")
	}
	return d.entryFile().unregister
}

// markShell plans setting ShellVariable in the agent's ShellFile, or removing it if value is empty.
func (p *Plan) markShell(d *Descriptor, opts InstallOptions, value string) error {
	if d.Hooks.ShellFile == "" || opts.Project != "" {
		return nil
	}
	return p.add(d.Path(d.Hooks.ShellFile, opts.Dirs.Home, ""), setShellVariable(d.Hooks.ShellTable, value))
}

func (p *Plan) add(path string, e edit) error {
	before, err := readText(path)
	if err != nil {
		return err
	}
	after, err := e(before)
	if err != nil {
		return fmt.Errorf("%s: %w; nothing was changed", path, err)
	} else if after != before {
		p.Changes = append(p.Changes, Change{path, before, after, e})
	}
	return nil
}

// readText reads a missing file as empty.
func readText(path string) (string, error) {
	text, err := file.ReadText(path, maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return text, err
}

// Diff compares the file before and after, once hide has taken the secrets out of both.
func (c Change) Diff(hide func(string) string) preview.Diff {
	return preview.Text(c.Path, hide(c.before), hide(c.after))
}

// Apply carries the plan out, on the files as they are now. It is worth calling
// even with no Changes, since it also renews the registered program.
func (p *Plan) Apply() error {
	if p.program == copyPath(p.dirs) {
		if err := copyProgram(p.dirs); err != nil {
			return fmt.Errorf("cannot put Gatepost where hooks will find it: %w", err)
		}
	}
	for _, change := range p.Changes {
		err := file.Update(change.Path, 0o600, func(old []byte) ([]byte, error) {
			text, err := change.edit(file.Decode(old))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", change.Path, err)
			} else if text == "" {
				return nil, nil
			}
			return file.EncodeLike(old, text)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

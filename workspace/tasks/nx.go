package tasks

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// nxRun is one invocation of Nx.
type nxRun struct {
	*search
	root     string
	defaults any // targetDefaults of nx.json
	// inputs holds the inputs that bear on the run. Some are commands.
	inputs   []any
	projects []nxProject
}

type nxProject struct {
	name, dir string
	tags      []string
	scripts   []string // of its package.json
	targets   table    // from project.json and the nx object of package.json
}

// findNx adds a target of the named projects, or of all unless each name is a project's.
func findNx(s *search, dir, target string, names []string) bool {
	config, file := nearestTable(s, dir, "nx.json")
	r := nxRun{search: s, root: dir, defaults: config["targetDefaults"]}
	r.noteNamedInputs(config)
	if file != "" {
		r.root = filepath.Dir(file)
	}
	r.loadProjects()
	chosen := slices.DeleteFunc(slices.Clone(r.projects), func(p nxProject) bool { return !slices.Contains(names, p.name) })
	if len(names) == 0 || len(chosen) < len(names) {
		chosen = r.projects
	}
	for _, project := range chosen {
		r.run(project, target)
	}
	if len(s.task.Bodies) == 0 {
		return false
	}
	for _, input := range r.inputs {
		s.add(Body{Text: textOf(asTable(input)["runtime"]), Dir: r.root})
	}
	return true
}

func (r *nxRun) noteNamedInputs(config table) {
	named := subtable(config, "namedInputs")
	for _, name := range sortedKeys(named) {
		r.inputs = append(r.inputs, items(named[name])...)
	}
}

func (r *nxRun) loadProjects() {
	dirs := []string{r.root}
	for _, member := range Members(r.root) {
		dirs = append(dirs, member.Dir)
	}
	files, _ := doublestar.Glob(sourceTree{os.DirFS(r.root), r.search}, "{*,*/*,*/*/*,*/*/*/*}/project.json")
	for _, file := range files {
		if !strings.HasPrefix(file, ".") {
			dirs = append(dirs, filepath.Join(r.root, filepath.Dir(file)))
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		own := newSearch("") // a large workspace has more files than one task may read
		m, _ := readManifest(own, filepath.Join(dir, "package.json"))
		config, _ := readTable(own, filepath.Join(dir, "project.json"))
		if own.task.Unreadable {
			r.fail()
		}
		var name string
		var inPackage table
		decodeJSON(m.Name, &name)
		decodeJSON(m.Nx, &inPackage)
		// The root's scripts mostly start Nx, which takes them for targets only if it is told to.
		if dir != r.root || config != nil || inPackage != nil {
			name = cmp.Or(textOf(config["name"]), textOf(inPackage["name"]), name, filepath.Base(dir))
			r.projects = append(r.projects, nxProject{
				name:    name,
				dir:     dir,
				tags:    append(texts(inPackage["tags"]), texts(config["tags"])...),
				targets: overlay(table{}, inPackage["targets"], config["targets"]),
				scripts: slices.Sorted(maps.Keys(m.scripts())),
			})
			r.noteNamedInputs(inPackage)
			r.noteNamedInputs(config)
		}
	}
}

func (r *nxRun) run(p nxProject, target string) {
	r.once(p.dir+"\n"+target, target, func() {
		own := subtable(p.targets, target)
		for _, defaults := range r.defaultsFor(target, own) {
			r.runWith(p, target, own, defaults)
		}
	})
}

// defaultsFor returns each entry of targetDefaults that may apply to a target:
// by its name, by a glob or by its executor. Without any, it returns one that is empty.
func (r *nxRun) defaultsFor(target string, own table) (entries []table) {
	executor := textOf(own["executor"])
	if own["command"] != nil {
		executor = "nx:run-commands"
	}
	add := func(key string, entry any) {
		if r.spend(len(key)) && key != "" && (key == executor || fitsName(key, target)) {
			entries = append(entries, asTable(entry))
		}
	}
	byKey := asTable(r.defaults)
	for _, key := range sortedKeys(byKey) {
		for _, entry := range items(byKey[key]) {
			add(key, entry)
		}
	}
	list, _ := r.defaults.([]any)
	for _, entry := range list {
		add(cmp.Or(textOf(asTable(entry)["target"]), textOf(asTable(entry)["executor"])), entry)
	}
	if entries == nil {
		return []table{nil}
	}
	return entries
}

// runWith adds a target whose own definition, which may be nil, lies over defaults.
func (r *nxRun) runWith(p nxProject, target string, own, defaults table) {
	fields := overlay(table{}, defaults, own)
	dependencies := items(fields["dependsOn"])
	if slices.Contains(texts(dependencies), "...") { // it stands for the inherited ones
		dependencies = slices.Concat(items(defaults["dependsOn"]), dependencies)
	}
	for _, item := range dependencies {
		r.runDependency(p, fieldsOf(item, "target"))
	}
	r.inputs = append(r.inputs, items(fields["inputs"])...)
	options := overlay(table{"command": fields["command"]}, defaults["options"], own["options"])
	manifest := filepath.Join(p.dir, "package.json")
	if own["command"] == nil && own["executor"] == nil || options["script"] != nil {
		findScript(r.search, manifest, p.dir, cmp.Or(textOf(options["script"]), target))
	}
	if own == nil && !slices.Contains(p.scripts, target) {
		return
	}
	if !slices.Contains([]string{"", "nx:run-commands", "nx:run-script", "nx:noop"}, textOf(fields["executor"])) {
		r.opaque() // a plugin's code
	}
	r.addCommands(p, options)
	// Any configuration may be chosen, but their variables exclude each other.
	configurations := overlay(table{}, defaults["configurations"], own["configurations"])
	for _, name := range sortedKeys(configurations) {
		chosen := overlay(options, subtable(defaults, "configurations")[name], configurations[name], table{"env": nil})
		if script := textOf(chosen["script"]); script != "" {
			findScript(r.search, manifest, p.dir, script)
		}
		r.addCommands(p, chosen)
	}
}

// runDependency runs "TARGET" in p, "PROJECT:TARGET" there, and "^TARGET" in all that p may depend on.
func (r *nxRun) runDependency(p nxProject, fields table) {
	target, inOthers := strings.CutPrefix(textOf(fields["target"]), "^")
	inOthers = inOthers || fields["dependencies"] == true || fields["projects"] == "dependencies"
	for _, other := range r.projects {
		if inner, ok := strings.CutPrefix(target, other.name+":"); ok {
			r.runMatching(other, inner)
		}
		if inOthers != (other.dir == p.dir) || slices.ContainsFunc(texts(fields["projects"]), other.fits) {
			r.runMatching(other, target)
		}
	}
}

// runMatching runs the targets of p that a name or a glob stands for.
func (r *nxRun) runMatching(p nxProject, pattern string) {
	if !strings.Contains(pattern, "*") {
		r.run(p, pattern)
		return
	}
	for _, target := range append(sortedKeys(p.targets), p.scripts...) {
		if r.spend(len(target)) && fitsName(pattern, target) {
			r.run(p, target)
		}
	}
}

// fits reports whether an entry of a list of projects may select p: a glob for
// its name, its folder or a tag. An exclusion selects all the others.
func (p nxProject) fits(pattern string) bool {
	if tag, ok := strings.CutPrefix(pattern, "tag:"); ok {
		return slices.ContainsFunc(p.tags, func(own string) bool { return fitsName(tag, own) })
	}
	if excluded, ok := strings.CutPrefix(pattern, "!"); ok {
		return !p.fits(excluded)
	}
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "name:"), "directory:")
	return fitsName(pattern, p.name) || fitsName("*/"+pattern, filepath.ToSlash(p.dir))
}

// addCommands adds the commands in the options of nx:run-commands.
func (r *nxRun) addCommands(p nxProject, options table) {
	relative, _ := filepath.Rel(r.root, p.dir)
	fill := strings.NewReplacer("{workspaceRoot}", r.root, "{projectRoot}", relative, "{projectName}", p.name)
	dir := resolve(r.root, fill.Replace(textOf(options["cwd"])))
	r.exportTable(options["env"], dir)
	command := strings.Join(texts(options["command"]), " ") // a list is the words of one command
	for _, item := range append([]any{command}, items(options["commands"])...) {
		line := textOf(fieldsOf(item, "command")["command"])
		if line != "" && !strings.Contains(line, "{args") {
			line += " " + strings.Join(texts(options["args"]), " ")
		}
		r.add(Body{Text: hideBetween(fill.Replace(line), "{args", "}"), Dir: dir})
	}
}

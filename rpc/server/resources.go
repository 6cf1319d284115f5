package server

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gatepost/rpc/wire"
	"gatepost/workspace/display"
	"gatepost/workspace/file"
	"gatepost/workspace/instructions"
)

// folderOf returns the directory of a place, and follows it if it is in the window.
func (s *server) folderOf(p *wire.Place) (string, error) {
	path, ok := realPathOf(p.URI)
	switch {
	case ok:
	case filepath.IsAbs(p.Path):
		path = file.RealOr(p.Path)
	case p.Path != "":
		return "", invalidParams(`"path" must be absolute`)
	default: // no place, or a buffer that is no file
		return "", nil
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		path = filepath.Dir(path)
	}
	if _, inside := s.ws.At(path).Holder(path); inside {
		s.disk.visit(path)
	}
	return path, nil
}

func (s *server) instructions(_ context.Context, p *wire.Place) (wire.Instructions, error) {
	dir, err := s.folderOf(p)
	if err != nil {
		return wire.Instructions{}, err
	}
	set := s.library.Instructions(dir)
	return wire.Instructions{Text: set.Text, Sources: s.sourceItems(dir, set), Problems: s.problemItems(set.Problems)}, nil
}

func (s *server) sourceItems(dir string, set *instructions.Set) (items []wire.Item) {
	trusted := s.ws.At(dir).Trusted
	for _, source := range set.Sources {
		detail := fmt.Sprintf("%s, %s", source.Origin, display.Count(source.Characters, "character"))
		if source.Cut > 0 {
			detail += fmt.Sprintf(", %d more cut", source.Cut)
		}
		if source.Project && !trusted {
			detail += "; not delivered, since the folder is not trusted"
		}
		items = append(items, wire.Item{Label: s.shortName(source.Path), Detail: detail, Group: "Instructions", URI: fileURI(source.Path)})
	}
	return items
}

func (s *server) resources(_ context.Context, p *wire.Place) ([]wire.Resource, error) {
	dir, err := s.folderOf(p)
	if err != nil {
		return nil, err
	}
	return s.resourceItems(dir), nil
}

func (s *server) resourceItems(dir string) (items []wire.Resource) {
	set := s.library.Resources(dir)
	groups := map[instructions.Kind]string{instructions.Skill: "Skills", instructions.Command: "Commands", instructions.Agent: "Agents"}
	for _, r := range slices.Concat(set.Skills, set.Commands, set.Agents) {
		detail := r.Layer
		if r.Description != "" {
			detail += ": " + display.Summary(displayed(r.Description))
		}
		items = append(items, wire.Resource{Kind: string(r.Kind), Name: r.Name, Item: wire.Item{
			Label: displayed(r.Name), Detail: detail, Group: groups[r.Kind], URI: fileURI(r.Path),
		}})
	}
	return items
}

func (s *server) expand(_ context.Context, p *wire.Expand) (wire.Expansion, error) {
	dir, err := s.folderOf(&p.Place)
	if err != nil {
		return wire.Expansion{}, err
	}
	if p.Name == "" {
		return wire.Expansion{}, invalidParams(`"name" is missing`)
	}
	expansion, err := s.library.Expand(dir, instructions.Kind(p.Kind), p.Name, p.Arguments)
	return wire.Expansion{Text: expansion.Text}, err
}

func (s *server) inForce(_ context.Context, p *wire.Place) (items []wire.Item, err error) {
	dir, err := s.folderOf(p)
	if err != nil {
		return nil, err
	}
	for _, layer := range s.ws.At(dir).Settings.Layers {
		items = append(items, wire.Item{Label: s.shortName(layer.File), Detail: string(layer.Kind), Group: "Settings", URI: fileURI(layer.File)})
	}
	items = append(items, s.sourceItems(dir, s.library.Instructions(dir))...)
	for _, r := range s.resourceItems(dir) {
		items = append(items, r.Item)
	}
	return items, nil
}

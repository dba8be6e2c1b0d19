package determinism

import (
	"context"
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

const backstep = "github.com/backstep/backstep/"

// load parses the named packages, those that they import from their module, and the module's other
// importers of either. It also returns the number of named packages.
func load(ctx context.Context, tags string, patterns []string) (*program, int, error) {
	config := packages.Config{Context: ctx, Fset: token.NewFileSet()}
	if tags != "" {
		config.BuildFlags = []string{"-tags=" + tags}
	}
	named, err := list(config, packages.NeedName|packages.NeedFiles|packages.NeedImports|packages.NeedDeps|packages.NeedModule, patterns)
	if err != nil {
		return nil, 0, err
	}
	roles, err := assignRoles(config, named)
	if err != nil {
		return nil, 0, err
	}
	if !slices.ContainsFunc(named, cannotBeImported) {
		patterns = slices.Sorted(maps.Keys(roles))
	}
	loaded, err := list(config, packages.LoadSyntax, patterns)
	if err != nil {
		return nil, 0, err
	}
	var units []*unit
	for _, pkg := range loaded {
		err := firstError(pkg)
		switch {
		case err == nil:
			units = append(units, newUnit(config.Fset, pkg.Syntax, pkg.TypesInfo, roles[pkg.ID]))
		case roles[pkg.ID] != roleOutside: // a window's package, say, need not compile here
			return nil, 0, err
		}
	}
	return newProgram(config.Fset, units), len(named), nil
}

// cannotBeImported reports a package that was not found, or that was named by a list of files.
func cannotBeImported(pkg *packages.Package) bool {
	return len(pkg.Errors) > 0 || pkg.ID == "command-line-arguments"
}

func list(config packages.Config, mode packages.LoadMode, patterns []string) ([]*packages.Package, error) {
	config.Mode = mode
	loaded, err := packages.Load(&config, patterns...)
	if err != nil {
		return nil, fmt.Errorf("cannot list the packages: %s", oneLine(err))
	}
	if len(loaded) == 0 {
		return nil, fmt.Errorf("no Go package matches %s", strings.Join(patterns, " "))
	}
	return loaded, nil
}

// assignRoles returns the role of each package to load, by its ID.
func assignRoles(config packages.Config, named []*packages.Package) (map[string]role, error) {
	roles, modules := map[string]role{}, map[string]bool{}
	for _, pkg := range named {
		roles[pkg.ID] = roleNamed
		if pkg.Module != nil {
			modules[pkg.Module.Path+"/..."] = true
		}
	}
	packages.Visit(named, func(pkg *packages.Package) bool {
		if _, known := roles[pkg.ID]; !known && pkg.Module != nil && modules[pkg.Module.Path+"/..."] && !isLibrary(pkg.ID) {
			roles[pkg.ID] = roleImported
		}
		_, follow := roles[pkg.ID]
		return follow
	}, nil)
	if len(modules) == 0 {
		return roles, nil
	}
	all, err := list(config, packages.NeedName|packages.NeedImports, slices.Sorted(maps.Keys(modules)))
	simulation := maps.Clone(roles)
	for _, pkg := range all {
		for _, imported := range pkg.Imports {
			_, uses := simulation[imported.ID]
			if _, known := roles[pkg.ID]; uses && !known {
				roles[pkg.ID] = roleOutside
			}
		}
	}
	return roles, err
}

// isLibrary keeps Backstep's own games from being followed into the netcode, just as anyone else's are not.
func isLibrary(path string) bool {
	rest, ours := strings.CutPrefix(path, backstep)
	folder, _, _ := strings.Cut(rest, "/")
	return ours && (folder == "rollback" || folder == "netplay" || folder == "relay")
}

func firstError(root *packages.Package) error {
	for pkg := range packages.Postorder([]*packages.Package{root}) {
		if len(pkg.Errors) > 0 {
			return fmt.Errorf("cannot check %s: %s", pkg.ID, oneLine(pkg.Errors[0]))
		}
	}
	return nil
}

func oneLine(err error) string {
	return strings.TrimPrefix(strings.Join(strings.Fields(err.Error()), " "), "-: ") // "-" stands for no position
}

package art

import (
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// ReferenceHeight is the height that all fighters are drawn at, before they are scaled to their
// standing hurt box.
const ReferenceHeight = 172

const (
	maxPieces = 40 // on one bone
	maxNamed  = 512
)

// Bone is a part of the skeleton that pieces are fixed to.
type Bone uint8

// The bones.
const (
	Back Bone = iota
	Pelvis
	Torso
	Collar
	Mane
	Head
	Face
	Hair
	UpperArm
	Forearm
	Hand
	Thigh
	Shin
	Foot
	Prop
	boneCount
)

func boneNames() []string {
	return []string{
		"back", "pelvis", "torso", "collar", "mane", "head", "face", "hair",
		"upper_arm", "forearm", "hand", "thigh", "shin", "foot", "prop",
	}
}

// PieceKind is how a piece is drawn.
type PieceKind uint8

// The techniques: shaded and outlined, flat, a brush stroke, and cloth that trails in the air.
const (
	Shape PieceKind = iota
	Patch
	Stroke
	Ribbon
)

// Piece is one drawing on a bone.
type Piece struct {
	Kind PieceKind
	// Path is the outline or stroke. A ribbon has one knot, where it is tied.
	Path paint.Path
	// Colour is a name in the palette. Dark takes its shaded tone.
	Colour string
	Dark   bool
	When   Variant
	// Shade is the depth of a shape's shadow, and Open the gap in its outline at the bone's joint.
	Shade, Open float64
	// Width is a stroke's or ribbon's. Tip is a ribbon's at its end, and Hang its angle at rest.
	Width, Tip, Length, Hang float64
}

// Palette gives colours names. "ink" is for outlines, and "energy" for special moves.
type Palette map[string]paint.Colour

// Build is a fighter's proportions.
type Build struct {
	// Shoulders and Hips are the distances of those joints from the spine, and Neck that of the
	// head's middle from its top. Prop is the length of what they carry, or 0.
	Shoulders, Hips, Neck, Prop float64
	// The rest are scales: the arms' length, the limbs' width, and three sizes.
	Arms, Girth, Head, Hands, Feet float64
	// Somersaults is set for a fighter who turns over in a jump forward or back.
	Somersaults bool
}

// Fighter is how one fighter looks and moves.
type Fighter struct {
	// Name, unless empty, is shown in place of the folder's. MoveNames are the same for moves.
	Name      string
	MoveNames map[string]string
	// Descriptions are what the move list says of moves, by their names.
	Descriptions map[string]string
	Build        Build
	// Palettes are the usual one, and the one for side 2 of a mirror match.
	Palettes [2]Palette
	Pieces   [boneCount][]Piece
	Poses    map[string]Pose
	// Moves are by the names in the gameplay data, and Actions by names such as IntroAction.
	Moves, Actions map[string]Move
	// ProjectileStyle is how the fighter's projectiles look.
	ProjectileStyle ProjectileStyle
	// Projectiles are by their moves' names. So are Effects, unless a move's art names them.
	Projectiles map[string]*Drawing
	Effects     map[string]*Effect
	Entities    map[string]*Entity
	// Sprites, if set, are drawn in place of the skeleton.
	Sprites *Sprites
}

// ProjectileStyle is a style of projectile.
type ProjectileStyle uint8

// The styles.
const (
	Flame ProjectileStyle = iota
	Whirl
	Rubble
)

type fighterFile struct {
	Format       int
	Name, Shot   string
	Names        map[string]string
	Descriptions map[string]string
	Projectile   map[string]drawingFile
	Effect       map[string]effectFile
	Entity       map[string]entityFile
	Build        struct {
		Shoulders, Hips, Neck, Prop, Arms, Girth, Head, Hands, Feet *float64
		Somersaults                                                 *bool
	}
	Palette, Alternate map[string]string
	Piece              map[string][]pieceFile
	Pose               map[string]poseFile
	Move               map[string]moveFile
	Action             map[string]actionFile
}

type pieceFile struct {
	Shape, Patch, Stroke, Ribbon string
	Colour, When                 string
	Dark                         bool
	Shade, Width                 *float64
	Open, Tip, Length, Hang      float64
}

// readFighter lays a file over the shared art.
func readFighter(f *file, shared *Fighter) *Fighter {
	in, ok := decode[fighterFile](f, artFormat)
	if !ok {
		return nil
	}
	f.needsFormat2("name", "names", "descriptions", "projectile", "effect", "entity", "action")
	a := &Fighter{Build: shared.Build, Pieces: shared.Pieces, ProjectileStyle: shared.ProjectileStyle, Poses: map[string]Pose{}, Moves: map[string]Move{}}
	maps.Copy(a.Poses, shared.Poses)
	maps.Copy(a.Moves, shared.Moves)
	if in.Shot != "" {
		a.ProjectileStyle = ProjectileStyle(f.choice("shot", in.Shot, []string{"flame", "whirl", "rubble"}))
	}
	a.readBuild(f, &in)
	a.readPalettes(f, &in, shared)
	a.readPieces(f, in.Piece)
	a.readPoses(f, in.Pose)
	a.readWords(f, &in, shared)
	f.palette = slices.Sorted(maps.Keys(a.Palettes[0]))
	a.readDrawings(f, &in, shared)
	a.Actions = cloned(shared.Actions)
	a.readMoves(f, &in)
	return a
}

func (a *Fighter) readWords(f *file, in *fighterFile, shared *Fighter) {
	const maxDescriptionCharacters = 120
	a.Name, a.MoveNames, a.Descriptions = f.label("name", in.Name), cloned(shared.MoveNames), cloned(shared.Descriptions)
	for move, name := range sorted(in.Names) {
		a.MoveNames[move] = f.label("names."+move, name)
	}
	// The file was read in lower case, but sentences need their capitals.
	var cased struct{ Descriptions map[string]string }
	if len(in.Descriptions) > 0 && toml.Unmarshal([]byte(f.typed), &cased) != nil {
		cased.Descriptions = in.Descriptions
	}
	for typed, text := range sorted(cased.Descriptions) {
		move := strings.ToLower(typed)
		a.Descriptions[move] = f.shownText("descriptions."+move, text, maxDescriptionCharacters)
	}
}

func (a *Fighter) readBuild(f *file, in *fighterFile) {
	set := func(key string, value, with *float64, low, high float64) {
		override(value, with)
		*value = f.within("build."+key, *value, low, high)
	}
	b := &a.Build
	set("shoulders", &b.Shoulders, in.Build.Shoulders, 0, 50)
	set("hips", &b.Hips, in.Build.Hips, 0, 50)
	set("neck", &b.Neck, in.Build.Neck, 0, 50)
	set("prop", &b.Prop, in.Build.Prop, 0, 400)
	set("arms", &b.Arms, in.Build.Arms, 0.25, 4)
	set("girth", &b.Girth, in.Build.Girth, 0.25, 4)
	set("head", &b.Head, in.Build.Head, 0.25, 4)
	set("hands", &b.Hands, in.Build.Hands, 0.25, 4)
	set("feet", &b.Feet, in.Build.Feet, 0.25, 4)
	override(&b.Somersaults, in.Build.Somersaults)
}

func (a *Fighter) readPalettes(f *file, in *fighterFile, shared *Fighter) {
	for i := range a.Palettes {
		a.Palettes[i] = Palette{}
		maps.Copy(a.Palettes[i], shared.Palettes[i])
	}
	for name, text := range sorted(in.Palette) {
		colour := f.colour("palette."+name, text)
		a.Palettes[0][name], a.Palettes[1][name] = colour, colour
		// A mirror match must be readable even if nobody chose its colours.
		if in.Alternate == nil && name != "skin" {
			a.Palettes[1][name] = paint.Colour{R: colour.B, G: colour.R, B: colour.G, A: colour.A}
		}
	}
	known := slices.Sorted(maps.Keys(a.Palettes[0]))
	for name, text := range sorted(in.Alternate) {
		f.choice("alternate."+name, name, known)
		a.Palettes[1][name] = f.colour("alternate."+name, text)
	}
}

func (a *Fighter) readPieces(f *file, bones map[string][]pieceFile) {
	colours := slices.Sorted(maps.Keys(a.Palettes[0]))
	for name, list := range sorted(bones) {
		key := "piece." + name
		if len(list) > maxPieces {
			f.fail(key, "there are %d pieces; the most is %d", len(list), maxPieces)
			continue
		}
		pieces := make([]Piece, len(list))
		for i := range list {
			f.choice(nth(key, i)+".colour", list[i].Colour, colours)
			pieces[i] = f.piece(nth(key, i), &list[i])
		}
		a.Pieces[f.choice(key, name, boneNames())] = pieces
	}
}

func (f *file) piece(key string, in *pieceFile) Piece {
	p := Piece{
		Colour: in.Colour, Dark: in.Dark, When: Variant(f.choice(key+".when", in.When, variantNames())),
		Shade: 3, Width: 1, Open: in.Open, Tip: in.Tip, Length: in.Length, Hang: in.Hang,
	}
	override(&p.Shade, in.Shade)
	override(&p.Width, in.Width)
	names := []string{"shape", "patch", "stroke", "ribbon"}
	if which := f.oneOf(key, names...); which >= 0 {
		p.Kind = PieceKind(which)
		p.Path = f.path(key+"."+names[which], in.Shape+in.Patch+in.Stroke+in.Ribbon, [...]int{3, 3, 2, 1}[which])
	}
	if p.Kind == Ribbon {
		f.within(key+".length", p.Length, 1, 400)
	}
	return p
}

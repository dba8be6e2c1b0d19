package fight_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// designer writes random format 2 data that uses every part of the format, with numbers up to the limits.
type designer struct {
	random fixed.Rand
	// file prefixes the names that the present file declares. The mechanic's is "m".
	file string
	// entity is the one whose expressions are being written, or "".
	entity string
	// victim is set in a reaction, which sees only what all fighters share.
	victim bool
}

const movesEach, reactionsEach = 5, 3

func (d *designer) pick(options ...string) string { return options[d.random.IntN(len(options))] }

// some keeps each of the keys with a chance of one in n.
func (d *designer) some(n int, keys ...string) []string {
	return slices.DeleteFunc(keys, func(string) bool { return d.random.IntN(n) != 0 })
}

func table(groups ...[]string) string {
	return "{" + strings.Join(slices.Concat(groups...), ", ") + "}"
}

func keys(list ...string) []string { return list }

// number is usually up to usual, and now and then the most that is allowed.
func (d *designer) number(usual, most int) int {
	if d.random.IntN(25) == 0 {
		return most
	}
	return d.random.IntN(usual + 1)
}

func (d *designer) signed(usual, most int) int {
	return d.number(usual, most) * (1 - 2*d.random.IntN(2))
}

func (d *designer) vector(usual, most int) string {
	return fmt.Sprintf("[%d, %d]", d.signed(usual, most), d.signed(usual, most))
}

func (d *designer) box() string {
	return fmt.Sprintf("[%d, %d, %d, %d]", d.signed(40, 2000), d.number(80, 2000), 1+d.number(200, 1999), 1+d.number(150, 1999))
}

// declared is one of count names of a sort, from the mechanic or this file.
func (d *designer) declared(sort string, count int) string {
	if d.victim {
		return fmt.Sprint("m", sort, d.random.IntN(count))
	}
	return fmt.Sprint(d.pick("m", d.file), sort, d.random.IntN(count))
}

func (d *designer) target() string {
	targets := keys(d.declared("v", 2), d.declared("v", 2), d.pick("", "opponent.")+d.pick("mv0", "mv1", "health", "meter", "stun", "pushback"))
	if !d.victim {
		targets = append(targets, d.declared("e", 2)+".own")
	}
	if d.entity != "" {
		targets = append(targets, "own", "owner.meter")
	}
	return d.pick(targets...)
}

func (d *designer) value() string {
	body := d.pick("x", "y", "distance", "speed_x", "speed_y", "wall_ahead", "wall_behind", "airborne", "frame", "hitstop", "hit", "blocked",
		"doing(special)", "doing(tagged)", "stick_x")
	button, direction := d.pick("A", "B", "C", "D", "E", "F", "G", "H"), fmt.Sprint(1+d.random.IntN(9))
	values := keys(fmt.Sprint(d.number(9, 2147483647)), d.target(), d.pick("", "opponent.")+body, d.pick("", "opponent.")+d.pick(
		"max_health", "combo", "combo_damage", "juggle", "wins", "crouching", "air_uses", "incoming", "lost", "stick_y", "time", "time_left",
		"round", "is("+d.state()+")", "held("+button+")", "pressed("+button+")", "released("+button+")", "since("+button+")",
		"holding("+direction+")", "since("+direction+")"))
	if !d.victim {
		values = append(values, d.pick(d.declared("e", 2)+"."+d.pick(body, "age"), "count("+d.declared("e", 2)+")", "stance(normal)", "doing("+d.move()+")"))
	}
	if d.entity != "" {
		values = append(values, d.pick("age", "owner."+body))
	}
	return d.pick(values...)
}

func (d *designer) expression(depth int) string {
	if depth == 0 || d.random.IntN(4) == 0 {
		return d.value()
	}
	form := d.pick("(_ "+d.pick("+", "-", "*", "/", "%", "<", "<=", ">", ">=", "==", "!=", "and", "or")+" _)",
		d.pick("(not _)", "(-_)", "abs(_)", "sign(_)", "random(_)", "min(_, _)", "max(_, _)", "clamp(_, _, _)", "choose(_, _, _)"))
	parts := strings.Split(form, "_")
	for i := range parts[1:] {
		parts[i] += d.expression(depth - 1)
	}
	return strings.Join(parts, "")
}

func (d *designer) computed(key string) string { return fmt.Sprintf("%s = %q", key, d.expression(2)) }

func (d *designer) amount(key string, constant int) string {
	return d.pick(d.computed(key), fmt.Sprint(key, " = ", constant), fmt.Sprint(key, " = ", constant))
}

func (d *designer) script(key string) string {
	assignment := func() string { return d.target() + d.pick(" = ", " += ", " -= ") + d.expression(1) }
	if text := assignment() + "; " + assignment(); !strings.Contains(text, "health = ") || d.random.IntN(8) == 0 {
		return fmt.Sprintf("%s = %q", key, text)
	}
	// Most such scripts would end each round at once.
	return d.script(key)
}

func (d *designer) state() string {
	return d.pick("free", "jump", "prejump", "landing", "move", "teching", "blockstun", "hitstun", "launched", "flipping", "down", "rising", "mr0", "mr1")
}

// move names one of the present actor's.
func (d *designer) move() string {
	if d.entity != "" {
		return fmt.Sprint(d.entity, "_", d.random.IntN(movesEach))
	}
	return d.declared("_", movesEach)
}

func named(key, name string) string { return fmt.Sprintf("%s = %q", key, name) }

// as writes for another actor.
func (d *designer) as(entity string, write func() []string) []string {
	defer func(old string) { d.entity = old }(d.entity)
	d.entity = entity
	return write()
}

func (d *designer) origin() string {
	return named("from", d.pick("self", "opponent", "owner", d.declared("e", 2)))
}

func (d *designer) spawn() []string {
	entity := d.declared("e", 2)
	return slices.Concat(keys(named("entity", entity)), d.some(2, "at = "+d.vector(100, 2000), "velocity = "+d.vector(8, 100), d.origin()),
		d.some(4, d.computed("if")), d.as(entity, func() []string { return d.some(3, named("move", d.move()), d.script("do")) }))
}

func (d *designer) launch() string {
	return fmt.Sprintf("launch = [%d, %s]", d.signed(25, 100), d.pick("-20", "5", "12", "100"))
}

func (d *designer) effect() []string {
	reaction := func(key string) string { return named(key, d.declared("r", reactionsEach)) }
	return append(d.some(4, d.amount("hitstun", 1+d.number(30, 599)), d.amount("blockstun", 1+d.number(30, 599)), d.amount("pushback", d.signed(50, 2000)),
		reaction("reaction"), reaction("air_reaction"), reaction("counter_reaction"), "off_the_ground = true", "juggle = 8", "hitstop = 0", d.launch(),
		named("guard", d.pick("low", "overhead", "unblockable")), d.script("do_on_hit"), d.script("do_on_block")), d.amount("damage", d.random.IntN(40)))
}

func (d *designer) timeline(frames int) []string {
	once := func() []string {
		return append(d.some(3, d.computed("if")), fmt.Sprint("on = ", 1+d.random.IntN(frames)))
	}
	span := func() []string {
		return append(d.some(3, d.computed("if")), fmt.Sprintf(`on = "%d-%d"`, 1+d.random.IntN(frames), frames))
	}
	entries := slices.Concat(
		d.some(2, "hit = "+table(span(), d.effect(), keys("box = "+d.box()), d.some(6, named("on_hit", d.move()))),
			"motion = "+table(span(), keys(d.amount("x", d.signed(9, 100))), d.some(3, d.amount("y", d.signed(9, 100)), "add = true"))),
		d.some(4, "set = "+table(span(), keys(d.script("do"))), "spawn = "+table(d.spawn(), keys("on = 1")),
			"cancel = "+table(span(), keys(`into = ["normal", "tagged"]`, `when = "always"`))),
		d.some(8, "branch = "+table(keys(d.computed("if"), named("to", d.move()))), "end = "+table(keys(d.computed("if"))),
			"warp = "+table(once(), keys(d.origin(), "to = "+d.vector(100, 2000))), "invincible = "+table(span()), "hurt = {box = "+d.box()+"}",
			"sound = "+table(once(), keys(`name = "dash"`)),
			"projectile = "+table(once(), d.as("", d.effect), keys("at = "+d.vector(90, 2000), "velocity = "+d.vector(9, 100), "box = "+d.box()))))
	if d.entity != "" {
		return append(entries, d.some(2, named("next", d.move()), named("on_land", d.move()))...)
	}
	return append(entries, d.some(8, "armour = "+table(span()), "counter = "+table(span(), keys(named("then", d.move()))), "landing = 5", "freeze = 3",
		"throw = "+table(span(), keys("box = "+d.box(), "hold = 6", "path = [50, 40]", d.launch(), d.amount("damage", 30)),
			d.some(2, "tech = true", d.script("do_on_hit"), named("reaction", d.declared("r", reactionsEach)))))...)
}

// moves writes those of the present actor.
func (d *designer) moves(prefix string) (lines []string) {
	for i := range movesEach {
		frames, button := 1+d.number(25, 599), d.pick("A", "B", "C", "D", "E", "F", "G", "H")
		input := d.pick("", "", "2", "236") + d.pick(button, button, "]"+button+"[")
		head := append(d.some(4, d.computed("if"), d.script("do"), `tags = "tagged"`, `kind = "special"`, "cost = {mv0 = 1}", named("face", d.pick("opponent", "back"))),
			fmt.Sprint("frames = ", frames), fmt.Sprint("priority = ", i+movesEach*len(d.file)))
		if d.entity == "" {
			head = append(head, fmt.Sprintf(`input = [%q, "j.%s"]`, input, input))
			head = append(head, d.some(3, fmt.Sprintf("from = [%q, %q]", d.state(), d.state()))...)
		} else {
			head = append(head, named("input", input), named("entity", d.entity))
		}
		lines = append(lines, fmt.Sprint(prefix, d.file+strings.TrimPrefix(d.entity, d.file), "_", i, " = ", table(head, d.timeline(frames))))
	}
	return lines
}

func (d *designer) reaction(index int) string {
	follows := func(key string) string { return named(key, d.declared("r", reactionsEach)) }
	list := append(d.some(4, "invincible = true", "throwable = true"), fmt.Sprint("per_combo = ", 1+d.number(2, 99)))
	switch frames := fmt.Sprint("frames = ", 1+d.number(40, 599)); d.random.IntN(3) {
	case 0:
		list = append(append(list, frames, named("posture", d.pick("stand", "crouch", "down"))), d.some(2, follows("next"))...)
	case 1:
		list = append(append(list, frames, "launch = "+d.vector(20, 100), "gravity = 0"), d.some(2, follows("next"), follows("on_wall"))...)
	default:
		list = append(list, d.launch(), follows("on_wall"), follows("on_floor"))
	}
	d.victim = true
	defer func() { d.victim = false }()
	return fmt.Sprint("reaction.", d.file, "r", index, " = ", table(list, d.some(3, d.script("do"))))
}

func (d *designer) rule() string {
	entity := d.pick("", d.declared("e", 2))
	return table(d.as(entity, func() []string {
		list := append(d.some(2, d.script("do"), "spawn = "+table(d.spawn())), d.computed("if"))
		when := named("when", d.pick("round_starts", "starts_move", "hits", "is_blocked", "is_hit", "blocks", "lands"))
		if entity != "" {
			return slices.Concat(list, keys(named("entity", entity)), d.some(2, when), d.some(4, "remove = true", named("start", d.move())))
		}
		if d.random.IntN(6) > 0 {
			list = append(list, when)
		}
		return append(list, d.some(5, named("start", d.move()), named("reaction", d.pick("mr0", "mr1", "mr2")))...)
	}))
}

// parts writes what a mechanic or a fighter.toml declares, and the moves that go with it.
func (d *designer) parts(file, movePrefix string) (parts, moves string) {
	d.file = file
	var lines []string
	moveLines := d.moves(movePrefix)
	for i := range 2 {
		lines = append(lines, fmt.Sprint("variable.", file, "v", i, " = ", table(keys(fmt.Sprint("max = ", 2+d.number(50, 999998))),
			d.some(3, "min = -1000000", "start = 2", "keep = true", d.amount("per_frame", 1)))))
		entity := fmt.Sprint(file, "e", i)
		lines = append(lines, "entity."+entity+" = "+table(d.as(entity, func() []string {
			moveLines = append(moveLines, d.moves(movePrefix)...)
			return append(d.some(2, named("idle", d.move()), named("on_hurt", d.move()), "life = 200", "hits = 2", "replace = true", "gravity = 1",
				fmt.Sprint("limit = ", 1+d.random.IntN(12)), "stays_in_view = true", `attack = "strike"`, "hurt = "+d.box()), named("start", d.move()), `variables = "own"`)
		})))
	}
	for i := range reactionsEach {
		lines = append(lines, d.reaction(i))
	}
	percent := func(key string) string { return d.amount(key+"_percent", d.number(200, 400)) }
	lines = append(lines, "rule = ["+d.rule()+", "+d.rule()+", "+d.rule()+"]",
		"modifier = "+table(d.some(2, d.computed("if"), percent("damage"), percent("damage_taken"), percent("hitstun"), percent("speed"))),
		"block = "+table(keys(d.computed("if")), d.some(2, fmt.Sprintf("from = [%q, %q]", d.state(), d.state()), d.script("do"), named("then", d.move()),
			"chip_percent = 400", "blockstun_percent = 0", "pushback_percent = 400")))
	return strings.Join(lines, "\n") + "\n", strings.Join(moveLines, "\n") + "\n"
}

// randomMatch returns two different random fighters, in a game of eight buttons with a random mechanic.
func randomMatch(tb testing.TB, seed uint64) *roster.Match {
	tb.Helper()
	kit := func(name, top string) string {
		data, err := os.ReadFile("../roster/testdata/format1/" + name)
		require.NoError(tb, err)
		return strings.Replace(string(data), "format = 1", "format = 2\n"+top, 1)
	}
	d := designer{random: fixed.NewRand(seed)}
	parts, moves := d.parts("m", "move.")
	texts := map[string]string{
		"system.toml": strings.NewReplacer("seconds = 99", "seconds = 12", "intro = 100", "intro = 10", "outro = 200", "outro = 40").Replace(kit("system.toml",
			`mechanics = "m"
			tags = "tagged"
			buttons = [{name="A"}, {name="B"}, {name="C"}, {name="D"}, {name="E"}, {name="F"}, {name="G"}, {name="H", shortcut=true}]`)),
		"stages/floor/stage.toml": "format = 2\nstart = 150\nwidth = " + d.pick("700", "1400", "10000"),
		"mechanics/m.toml":        "format = 2\n" + parts + moves,
	}
	for _, name := range []string{"one", "three"} {
		parts, moves = d.parts(name, "")
		texts["fighters/"+name+"/fighter.toml"], texts["fighters/"+name+"/moves.toml"] = kit("fighters/kit/fighter.toml", parts), "format = 2\n"+moves
	}
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	content, err := roster.Load(files)
	require.NoError(tb, err, "seed %d", seed)
	m, err := content.Match("one", "three", "floor")
	require.NoError(tb, err)
	return m
}

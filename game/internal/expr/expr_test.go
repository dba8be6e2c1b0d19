package expr_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/internal/expr"
)

func scope() *expr.Scope {
	return &expr.Scope{
		Variables: []string{"shared", "own"}, SharedVariables: 1, Moves: []string{"low-kick"}, Kinds: []string{"special"},
		Buttons: []string{"lp"}, Entities: []string{"doll"}, Locals: [][]string{{"fuel"}},
		States: []string{"free"}, StateSets: []uint64{1}, SharedStates: 1,
	}
}

func seven(expr.Ref) int32 { return 7 }

func TestArithmeticIsWholeAndCannotFail(t *testing.T) {
	for text, want := range map[string]int32{
		"1 + 2 * 3": 7, "(1 + 2) * 3": 9, "10 - 3 - 2": 5, "-7 / 2": -3, "-7 % 2": -1, "own / 0": 0, "own % 0": 0,
		"2147483647 + 1": math.MaxInt32, "-2147483647 * 2147483647": -math.MaxInt32,
		"1 < 2 and 2 <= 2 and 3 > 2 and 2 >= 2 and 1 != 2": 1, "1 or 0 and 0": 1, "not 1 == 2": 1, "not 0 and 0": 0, "true && !false": 1,
		"min(1, 2) + max(10, 20)": 21, "abs(-3) * sign(-9)": -3, "clamp(own, 1, 5)": 5, "choose(0, 1, 2)": 2, "random(5)": 2, "random(0)": 0,
		"doing(low-kick) + doll.fuel + opponent.shared": 21,
	} {
		e, _, mistake := expr.Compile(text, scope())
		require.Nil(t, mistake, text)
		assert.Equal(t, want, e.Eval(seven), text)
	}
}

// In each text, ^ marks the place of the mistake.
func TestAMistakeIsPlacedAndItsFixNamed(t *testing.T) {
	for marked, fix := range map[string]string{
		"1 + ^helth":                     `did you mean "health"?`,
		"own ^= 1":                       "write ==",
		"own * 1^.5":                     "only whole numbers",
		"1 < own ^< 3":                   "cannot be chained",
		"(1 + 2^":                        `add ")"`,
		"own ^& 1":                       "write and, or",
		"2 * ^min(1)":                    "takes 2 values",
		"held(^hp)":                      `did you mean "lp"?`,
		"^held":                          "needs a word in brackets",
		"holding(^0)":                    "not a direction",
		"opponent.^own":                  "declare it in a mechanic",
		"^owner.x":                       "only an entity has an owner",
		"doll.^health":                   "not an entity's own",
		"^99999999999":                   "not a whole number",
		strings.Repeat("(", 16) + "^(1":  "nested more than 16 deep",
		strings.Repeat("1+", 32) + "1^":  "more than 64",
		strings.Repeat(" ", 1000) + "^1": "longer than 1000",
	} {
		_, _, mistake := expr.Compile(strings.Replace(marked, "^", "", 1), scope())
		require.NotNil(t, mistake, marked)
		assert.Equal(t, strings.Index(marked, "^"), mistake.Offset, marked)
		assert.Contains(t, mistake.Message, fix)
	}
	_, _, mistake := expr.CompileAssignments("own += 1; combo = 0", scope())
	require.NotNil(t, mistake)
	assert.Equal(t, 10, mistake.Offset)
}

// A replay carries the canonical text, so that must mean what was typed.
func FuzzCompile(f *testing.F) {
	for _, text := range []string{
		"not own and -random(3) < - -1", "choose(held(lp), doll.x, opponent.is(free)) or since(6)", "own -= 1; doll.fuel = doing(low-kick);",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, canonical, mistake := expr.Compile(text, scope())
		if mistake == nil {
			assert.LessOrEqual(t, e.Terms(), expr.MaxTerms)
			e.Eval(seven)
			again, same, mistake := expr.Compile(canonical, scope())
			require.Nil(t, mistake, canonical)
			assert.Equal(t, e, again)
			assert.Equal(t, canonical, same)
		} else {
			assert.LessOrEqual(t, mistake.Offset, len(text))
		}
		if list, canonical, mistake := expr.CompileAssignments(text, scope()); mistake == nil {
			again, _, mistake := expr.CompileAssignments(canonical, scope())
			require.Nil(t, mistake, canonical)
			assert.Equal(t, list, again)
		}
	})
}

package determinism

import (
	"go/ast"
	"go/token"
	"strings"
)

const directive = "//detcheck:ignore"

// silencer is a comment that excuses one line.
type silencer struct {
	at   token.Pos
	line int
	used bool
}

func (c *fileCheck) readSilencers(file *ast.File) {
	code := c.linesWithCode(file)
	for _, group := range file.Comments {
		for _, comment := range group.List {
			words := strings.Fields(strings.TrimPrefix(comment.Text, "//"))
			if len(words) == 0 || "//"+words[0] != directive {
				continue
			}
			if len(words) == 1 {
				c.report(comment.Pos(), ruleComment, "this comment gives no reason, so it silences nothing")
				continue
			}
			line := c.line(comment.Pos())
			if !code[line] {
				line++
			}
			c.silencers = append(c.silencers, silencer{at: comment.Pos(), line: line})
		}
	}
}

func (c *fileCheck) linesWithCode(file *ast.File) map[int]bool {
	code := map[int]bool{}
	for node := range ast.Preorder(file) {
		switch node.(type) {
		case *ast.Comment, *ast.CommentGroup:
		default:
			code[c.line(node.Pos())], code[c.line(node.End())] = true, true
		}
	}
	return code
}

func (c *fileCheck) silenced(line int) bool {
	for i := range c.silencers {
		if c.silencers[i].line == line {
			c.silencers[i].used = true
			return true
		}
	}
	return false
}

// reportIdleSilencers keeps an old excuse from hiding the next mistake on its line.
func (c *fileCheck) reportIdleSilencers() {
	for _, s := range c.silencers {
		if !s.used {
			c.report(s.at, ruleComment, "this comment has no finding to silence, so remove or move it")
		}
	}
}

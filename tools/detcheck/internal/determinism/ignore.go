package determinism

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

const (
	directive = "//detcheck:ignore"
	// skipDirective, in a function's comment, leaves out the function and all that only it uses.
	skipDirective = "//detcheck:skip"
)

// isSkipped reports a function whose comment has the skip directive and a reason.
func isSkipped(node ast.Node) bool {
	function, ok := node.(*ast.FuncDecl)
	return ok && function.Doc != nil && slices.ContainsFunc(function.Doc.List, func(comment *ast.Comment) bool {
		words := strings.Fields(comment.Text)
		return len(words) > 1 && words[0] == skipDirective
	})
}

// ignoreComment is a comment that silences one line.
type ignoreComment struct {
	at   token.Pos
	line int
	used bool
}

func (c *fileCheck) readIgnoreComments(file *ast.File) {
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
			c.ignoreComments = append(c.ignoreComments, ignoreComment{at: comment.Pos(), line: line})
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
	for i := range c.ignoreComments {
		if c.ignoreComments[i].line == line {
			c.ignoreComments[i].used = true
			return true
		}
	}
	return false
}

// allowIgnoreComment accepts a comment on a line where this run has no finding but another may: that
// of an earlier release, which knew fewer safe idioms, or one that sees more packages than go vet does.
func (c *fileCheck) allowIgnoreComment(at token.Pos) { c.silenced(c.line(at)) }

// reportUnusedIgnoreComments keeps a stale comment from hiding the next mistake on its line.
func (c *fileCheck) reportUnusedIgnoreComments() {
	for _, s := range c.ignoreComments {
		if !s.used {
			c.report(s.at, ruleComment, "this comment has no finding to silence, so remove or move it")
		}
	}
}

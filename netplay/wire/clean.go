package wire

import (
	"strings"
	"unicode"
)

func (m *Message) clean() {
	clean := func(maxRunes int, texts ...*string) {
		for _, text := range texts {
			*text = CleanText(*text, maxRunes)
		}
	}
	cleanNames := func(contents []Content) {
		for i := range contents {
			clean(MaxLabelRunes, &contents[i].Name)
		}
	}
	m.Group.clean()
	m.Pack.clean()
	m.Friends.clean()
	m.cleanLounges()
	m.cleanModeration()
	m.cleanTournament()
	if m.Hello != nil {
		clean(MaxNameRunes, &m.Hello.Name)
		clean(MaxLabelRunes, &m.Hello.Game, &m.Hello.Version, &m.Hello.Platform)
	}
	if m.Offer != nil {
		cleanNames(m.Offer.Contents)
	}
	if m.Queue != nil {
		cleanNames(m.Queue.Has)
		cleanNames(m.Queue.Needs)
	}
	if m.Dismissed != nil {
		clean(maxReasonRunes, &m.Dismissed.Reason)
	}
	if m.Bye != nil {
		clean(maxReasonRunes, &m.Bye.Refusal)
	}
	if m.Denied != nil {
		clean(maxReasonRunes, &m.Denied.Text)
	}
	if m.Began != nil {
		clean(maxReasonRunes, &m.Began.Refusal)
	}
	if m.Verdict != nil {
		clean(maxReasonRunes, &m.Verdict.Kind, &m.Verdict.Reason)
	}
	if m.Unsupported != nil {
		clean(MaxLabelRunes, &m.Unsupported.Name)
	}
	if m.Move != nil {
		clean(MaxAddressRunes, &m.Move.Address)
	}
	if service := m.Service; service != nil {
		clean(MaxAddressRunes, &service.Self)
		for i := range service.Others {
			clean(MaxAddressRunes, &service.Others[i])
		}
	}
	if m.Chat != nil {
		clean(MaxNameRunes, &m.Chat.From)
		clean(MaxChatRunes, &m.Chat.Text)
	}
	if room := m.Room; room != nil {
		room.Pack.clean()
		clean(maxReasonRunes, &room.Notice)
		clean(MaxNameRunes, &room.Code, &room.Seats[0].Name, &room.Seats[1].Name)
	}
}

// CleanText cuts text to a length, and replaces whatever could drive a terminal, break a log's
// line or reorder the text around it.
func CleanText(text string, maxRunes int) string {
	return strings.Map(func(r rune) rune {
		maxRunes--
		if maxRunes < 0 {
			return -1
		}
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

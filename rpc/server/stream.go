package server

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"gatepost/policy"
)

// stream is LSP framing that outlives a broken or oversize message, which the
// library's own does not.
type stream struct {
	jsonrpc2.Stream // writes
	in              *bufio.Reader
	// ended is called when no more can be read.
	ended func(error)
}

type writeOnly struct {
	io.Reader
	io.Writer
}

func (writeOnly) Close() error { return nil }

func newStream(in io.Reader, out io.Writer, ended func(error)) *stream {
	return &stream{jsonrpc2.NewStream(writeOnly{Writer: out}), bufio.NewReader(in), ended}
}

// Read returns the next good message, having answered the bad ones before it.
func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		body, end, err := s.frame()
		if err != nil {
			s.ended(err)
			return nil, 0, err
		}
		var id jsonrpc2.ID
		if end != nil {
			id = cmp.Or(leadingID(body), trailingID(end))
			err = jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "the message is over the limit of %d MiB", policy.MaxMessage>>20)
		} else {
			var msg jsonrpc2.Message
			msg, err = jsonrpc2.DecodeMessage(body)
			if err == nil {
				return msg, int64(len(body)), nil
			}
			id, err = undecodable(body)
		}
		_, _ = s.Write(ctx, jsonrpc2.NewResponse(id, nil, err)) // a client that is gone shows as the end of input
	}
}

// frame reads one message. Of one that is over the limit it returns only the
// start, and the end.
func (s *stream) frame() (body, end []byte, err error) {
	length, err := s.header()
	if err != nil {
		return nil, nil, err
	}
	if length <= policy.MaxMessage {
		body = make([]byte, length)
		_, err = io.ReadFull(s.in, body)
		return body, nil, err
	}
	const kept = 1024
	body, end = make([]byte, kept), make([]byte, kept)
	_, err = io.ReadFull(s.in, body)
	if err == nil {
		_, err = io.CopyN(io.Discard, s.in, length-2*kept)
	}
	if err == nil {
		_, err = io.ReadFull(s.in, end)
	}
	return body, end, err
}

// header returns the Content-Length of the next message.
func (s *stream) header() (int64, error) {
	length, started := int64(-1), false
	for {
		line, err := s.in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
		name, value, isField := bytes.Cut(bytes.TrimSpace(line), []byte(":"))
		switch {
		case err != nil || len(name) > 0 && (!isField || name[0] == '{'):
			return 0, errNoHeader
		case len(name) > 0:
			started = true
			if strings.EqualFold(string(name), "Content-Length") {
				length, err = strconv.ParseInt(string(bytes.TrimSpace(value)), 10, 64)
				if err != nil {
					return 0, fmt.Errorf("%w: the length is not a number", errNoHeader)
				}
			}
		case length >= 0:
			return length, nil
		case started:
			return 0, errNoHeader
		}
	}
}

var errNoHeader = errors.New("a message must start with a Content-Length header, as in LSP")

// undecodable tells broken JSON from JSON that is no JSON-RPC message.
func undecodable(body []byte) (jsonrpc2.ID, error) {
	if !jsontext.Value(body).IsValid() {
		return jsonrpc2.ID{}, jsonrpc2.NewError(jsonrpc2.ParseError, "the message is not valid JSON")
	}
	return leadingID(body), jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the message is not a JSON-RPC 2.0 request, notification or response")
}

// leadingID finds a request's id in the start of its text, so that the client
// can tell which request failed. It is the null id when there is none.
func leadingID(start []byte) jsonrpc2.ID {
	dec := jsontext.NewDecoder(bytes.NewReader(start))
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return jsonrpc2.ID{}
	}
	for {
		name, err := dec.ReadToken()
		if err != nil || name.Kind() != '"' {
			return jsonrpc2.ID{}
		}
		isID := name.String() == "id"
		value, err := dec.ReadValue()
		if err != nil {
			return jsonrpc2.ID{}
		}
		var number int64
		var text string
		switch {
		case isID && value.Kind() == '0' && json.Unmarshal(value, &number) == nil:
			return jsonrpc2.NewNumberID(number)
		case isID && value.Kind() == '"' && json.Unmarshal(value, &text) == nil:
			return jsonrpc2.NewStringID(text)
		}
	}
}

// trailingID is leadingID for the end of a text. A member is the message's own
// when all that follows it completes an object.
func trailingID(end []byte) jsonrpc2.ID {
	if at := bytes.LastIndex(end, []byte(`"id"`)); at >= 0 {
		if rest := append([]byte("{"), end[at:]...); jsontext.Value(rest).IsValid() {
			return leadingID(rest)
		}
	}
	return jsonrpc2.ID{}
}

type writtenKey struct{}

// afterWrite arranges for done to run once a message sent with the returned
// context is out, so that later messages can be ordered after a pending call.
func afterWrite(ctx context.Context, done func()) context.Context {
	return context.WithValue(ctx, writtenKey{}, done)
}

func (s *stream) Write(ctx context.Context, msg jsonrpc2.Message) (int64, error) {
	if done, ok := ctx.Value(writtenKey{}).(func()); ok {
		defer done()
	}
	return s.Stream.Write(ctx, msg)
}

package undo

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gatepost/workspace/file"
)

// ErrNoCall is wrapped by Find's error for an id that no call has.
var ErrNoCall = errors.New("no call here has the id")

// Find returns the call whose id starts with a prefix.
func (h *History) Find(prefix string) (*Call, error) {
	var found *Call
	for _, call := range h.Calls {
		if prefix == "" || !strings.HasPrefix(call.ID, prefix) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("more than one call starts with %q", prefix)
		}
		found = call
	}
	if found == nil {
		return nil, fmt.Errorf("%w %s; `gatepost changes` lists them", ErrNoCall, prefix)
	}
	return found, nil
}

// Where returns the calls that pass a test, oldest first.
func (h *History) Where(test func(*Call) bool) []*Call {
	return slices.DeleteFunc(slices.Clone(h.Calls), func(call *Call) bool { return !test(call) })
}

// Last returns the newest call that has a change which passes a test, or nil.
func (h *History) Last(test func(*Call, *Change) bool) *Call {
	for _, call := range slices.Backward(h.Calls) {
		for i := range call.Changes {
			if test(call, &call.Changes[i]) {
				return call
			}
		}
	}
	return nil
}

// Under reports whether a change is to one of some real paths, or below one. With none, it is true.
func (c *Change) Under(paths []string) bool {
	return len(paths) == 0 || slices.ContainsFunc(paths, func(dir string) bool { return file.Within(dir, c.Path) })
}

// Net joins the changes of some calls, which are oldest first, in the order of their
// paths. A thing comes more than once if somebody else changed it between two of them.
func (h *History) Net(calls []*Call, paths []string) []Change {
	var net []Change
	latest := map[string]int{}
	for _, call := range calls {
		for _, change := range call.Changes {
			at, seen := latest[change.item()]
			switch {
			case !change.Under(paths):
			case seen && h.store.same(net[at].After, change.Before):
				net[at].After = change.After
			default:
				latest[change.item()] = len(net)
				net = append(net, change)
			}
		}
	}
	net = slices.DeleteFunc(net, func(change Change) bool { return h.store.isVoid(&change) })
	slices.SortStableFunc(net, func(a, b Change) int { return strings.Compare(a.item(), b.item()) })
	return net
}

// MarkReviewed records that the user has looked at the changes of some calls, under some paths.
func (h *History) MarkReviewed(calls []*Call, paths []string) error {
	now := time.Now()
	record := &Call{ID: newID(), Top: h.top, Action: review, Started: now, Ended: now, EndSeen: true}
	for _, call := range calls {
		for i := range call.Changes {
			if change := &call.Changes[i]; !change.Reviewed && change.Under(paths) {
				record.reverts = append(record.reverts, reverted{call.ID, change.item()})
			}
		}
	}
	if len(record.reverts) == 0 {
		return nil
	}
	return h.store.writeCall(record)
}

// takeReviews marks what the records of reviews name, and returns the other calls.
func takeReviews(calls []*Call) []*Call {
	reviewed := map[reverted]bool{}
	for _, call := range calls {
		for _, r := range call.reverts {
			if call.Action == review {
				reviewed[r] = true
			}
		}
	}
	calls = slices.DeleteFunc(calls, func(call *Call) bool { return call.Action == review })
	for _, call := range calls {
		for i := range call.Changes {
			call.Changes[i].Reviewed = len(reviewed) > 0 && reviewed[reverted{call.ID, call.Changes[i].item()}]
		}
	}
	return calls
}

package instructions

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"gatepost/workspace/settings"
)

const maxRedirects = 5

// Refresh downloads the https instructions whose copies are too old, and
// reports whether any changed. It can take 5 seconds, so no decision waits for it.
func (l *Library) Refresh(ctx context.Context) (changed bool, err error) {
	view := l.ws.At("")
	if view.ReadOnly {
		return false, nil
	}
	return refreshAll(ctx, l.scope(view), func(ctx context.Context, address string) ([]byte, error) {
		data, err := download(ctx, view.Settings.Proxy, address)
		if errors.Is(err, context.DeadlineExceeded) {
			err = errors.New("the server did not answer in time")
		} else if quoting, ok := errors.AsType[*url.Error](err); ok {
			err = quoting.Err
		}
		return data, err
	})
}

func download(ctx context.Context, proxy settings.Proxy, address string) ([]byte, error) {
	client, err := settings.HTTPClient(proxy)
	if err != nil {
		return nil, err
	}
	defer client.CloseIdleConnections()
	client.CheckRedirect = func(next *http.Request, earlier []*http.Request) error {
		if next.URL.Scheme != "https" {
			return errors.New("it redirects away from https")
		}
		if len(earlier) > maxRedirects {
			return fmt.Errorf("it redirects more than %d times", maxRedirects)
		}
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered with status %d", response.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, MaxRemoteBytes+1))
	if len(data) > MaxRemoteBytes {
		return nil, fmt.Errorf("it is larger than %d KiB", MaxRemoteBytes>>10)
	}
	return data, err
}

package controller

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// apiRecovery is how long a healthy proxy may stay away from an API server that is back. client-go waits up to a minute
// between tries, and needs two: one to find that its place in the watch is gone, and one to list again.
const apiRecovery = 2 * time.Minute

// apiObserver counts the controller's requests, and notes when one last failed. Each replica asks for the Lease every few
// seconds, so that is when the API server was last away.
type apiObserver struct {
	requests    prometheus.Counter
	lastFailure atomic.Pointer[time.Time]
}

func newAPIObserver(registry prometheus.Registerer) *apiObserver {
	requests := prometheus.NewCounter(prometheus.CounterOpts{Name: "netdrill_api_requests_total", Help: "Requests to the API server."})
	registry.MustRegister(requests)
	return &apiObserver{requests: requests}
}

func (o *apiObserver) wrap(next http.RoundTripper) http.RoundTripper {
	return promhttp.RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
		o.requests.Inc()
		response, err := next.RoundTrip(request)
		if err != nil && !errors.Is(request.Context().Err(), context.Canceled) || err == nil && unavailable(response.StatusCode) {
			o.lastFailure.Store(new(time.Now()))
		}
		return response, err
	})
}

// unavailable leaves out 500, which is what a broken webhook causes.
func unavailable(status int) bool { return status > http.StatusInternalServerError }

func (o *apiObserver) recovering() bool {
	last := o.lastFailure.Load()
	return last != nil && time.Since(*last) < apiRecovery
}

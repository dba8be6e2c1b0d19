package relaycmd

import (
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/backstep/backstep/relay"
)

// serveAdmin runs until the listener is closed.
func serveAdmin(listener net.Listener, stats func() relay.Stats, pages http.Handler) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { collect(stats(), out) }))

	routes := http.NewServeMux()
	routes.Handle("/", pages)
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /debug/pprof/", pprof.Index)
	routes.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	_ = (&http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}).Serve(listener) // ends with the process
}

// collect has no label that a client can influence, so the number of series is fixed.
func collect(stats relay.Stats, out chan<- prometheus.Metric) {
	put := func(kind prometheus.ValueType, name, help string, value int64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("backstep_"+name, help, nil, nil), kind, float64(value))
	}
	put(prometheus.GaugeValue, "clients", "Connected clients.", int64(stats.Clients))
	put(prometheus.GaugeValue, "handshakes", "Handshakes under way.", int64(stats.Handshakes))
	put(prometheus.GaugeValue, "rooms", "Open rooms.", int64(stats.Rooms))
	put(prometheus.GaugeValue, "matches", "Running matches.", int64(stats.Matches))
	put(prometheus.GaugeValue, "queued", "Players in the queue.", int64(stats.Queued))
	put(prometheus.CounterValue, "forwarded_total", "Datagrams passed between players.", stats.Forwarded)
	put(prometheus.CounterValue, "recordings_lost_total", "Matches that could not be recorded.", stats.RecordingsLost)
	put(prometheus.CounterValue, "results_lost_total", "Results that are in neither the database nor the spool.", stats.ResultsLost)
	put(prometheus.CounterValue, "log_lines_dropped_total", "Lines that the log was too slow for, or failed to write.", stats.LogLinesDropped)
	failing := int64(0)
	if stats.ArchiveErr != nil {
		failing = 1
	}
	put(prometheus.GaugeValue, "store_failing", "1 while the database is away, full or slow.", failing)
	put(prometheus.GaugeValue, "store_waiting", "Writes that wait for the database.", int64(stats.ArchiveWaiting))
	put(prometheus.CounterValue, "store_failures_total", "Tries at a write that failed.", stats.ArchiveFailures)
	put(prometheus.CounterValue, "wrong_passwords_total", "Wrong passwords, from games and for pages.", stats.WrongPasswords)
	put(prometheus.CounterValue, "web_connections_closed_total", "TCP connections closed or refused because of a limit.", stats.WebConnectionsClosed)
	collectFaults(stats.Faults, out)
	putEach := func(name, help, label string, counts map[string]int64) {
		description := prometheus.NewDesc("backstep_"+name, help, []string{label}, nil)
		for value, count := range counts {
			out <- prometheus.MustNewConstMetric(description, prometheus.CounterValue, float64(count), value)
		}
	}
	putEach("dropped_total", "Datagrams thrown away.", "reason", stats.Dropped)
	putEach("verdicts_total", "Matches that have ended.", "verdict", stats.Verdicts)
}

func collectFaults(faults map[string]error, out chan<- prometheus.Metric) {
	description := prometheus.NewDesc("backstep_fault", "1 while the relay finds that fault in its setting.", []string{"fault"}, nil)
	for name, err := range faults {
		value := 0.0
		if err != nil {
			value = 1
		}
		out <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, name)
	}
}

// Package topology checks that traffic stays near its client where a Service asks for that.
package topology

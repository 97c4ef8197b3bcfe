// Package external replays traffic that comes to a Service from outside: at external addresses, and through load balancers.
package external

// Package service checks the basics of Services: following changes, traffic policies, and terminating backends.
package service

// Package policy checks that NetworkPolicies hold for traffic that passes a Service.
package policy

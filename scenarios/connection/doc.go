// Package connection uses Services as applications do: for long, heavily, and in bursts.
package connection

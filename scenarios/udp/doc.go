// Package udp replays what goes wrong with UDP Services.
package udp

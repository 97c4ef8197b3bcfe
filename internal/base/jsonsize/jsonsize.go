// Package jsonsize refuses JSON that would take too much memory, before any of it is decoded.
package jsonsize

import (
	"errors"
	"fmt"
	"io"
)

// ErrTooLarge is wrapped by every refusal.
var ErrTooLarge = errors.New("it is too large")

const (
	// fieldsPerItem is how many fields are allowed for each item that is. A history's probe, the most common item, has 11.
	fieldsPerItem = 12
	// leastLists is how many lists the items must be spread over to reach their limit. A list that is being decoded
	// takes several times its final size, as it is copied each time that it grows.
	leastLists = 10
	// maxDepth is that of encoding/json.
	maxDepth = 10_000
)

// Limit is the most that a text may hold. Its length alone says little: three bytes, "{},", make a whole struct.
type Limit struct {
	MiB int
	// Items are those of all its lists together.
	Items int
}

// Check reads a text to its end, or to the limit, without keeping it, and returns its length in bytes.
func (l Limit) Check(text io.Reader) (int64, error) {
	length, err := io.Copy(&counter{limit: l}, text)
	if err != nil {
		return 0, err
	}
	return length, nil
}

// counter counts right only for valid JSON, which is all that encoding/json goes on to decode.
type counter struct {
	limit Limit
	// values are in a list or an object, and fields in an object. An empty list or object counts as having one value.
	bytes, values, fields int
	// open has the length so far of each list and object that has not ended, and longest that of any.
	open    []int
	longest int

	inString, escaped bool
}

func (c *counter) Write(chunk []byte) (int, error) {
	for _, b := range chunk {
		switch {
		case c.escaped:
			c.escaped = false
		case b == '"':
			c.inString = !c.inString
		case c.inString:
			c.escaped = b == '\\'
		case b == ':':
			c.fields++
		case b == '[' || b == '{':
			c.open = append(c.open, 0)
			c.addValue()
		case b == ',' && len(c.open) > 0:
			c.addValue()
		case (b == ']' || b == '}') && len(c.open) > 0:
			c.open = c.open[:len(c.open)-1]
		}
	}
	c.bytes += len(chunk)
	return len(chunk), c.excess()
}

func (c *counter) addValue() {
	innermost := len(c.open) - 1
	c.open[innermost]++
	c.longest = max(c.longest, c.open[innermost])
	c.values++
}

func (c *counter) excess() error {
	switch {
	case c.bytes > c.limit.MiB<<20:
		return fmt.Errorf("%w: it has more than %d MiB of JSON", ErrTooLarge, c.limit.MiB)
	case c.values-c.fields > c.limit.Items:
		return fmt.Errorf("%w: its lists have more than %d items", ErrTooLarge, c.limit.Items)
	case c.fields > fieldsPerItem*c.limit.Items:
		return fmt.Errorf("%w: it has more than %d fields", ErrTooLarge, fieldsPerItem*c.limit.Items)
	case c.longest > c.limit.Items/leastLists:
		return fmt.Errorf("%w: one list or object has more than %d items", ErrTooLarge, c.limit.Items/leastLists)
	case len(c.open) > maxDepth:
		return fmt.Errorf("%w: it is nested more than %d deep", ErrTooLarge, maxDepth)
	default:
		return nil
	}
}

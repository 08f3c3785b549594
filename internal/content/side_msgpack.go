package content

import (
	"errors"

	"github.com/tinylib/msgp/msgp"
)

// eachField calls read for each value of a msgpack map. Like read, it returns the bytes that follow.
func eachField(data []byte, read func(key string, value []byte) ([]byte, error)) ([]byte, error) {
	count, data, err := msgp.ReadMapHeaderBytes(data)
	for ; err == nil && count > 0; count-- {
		var key string
		if msgp.NextType(data) == msgp.StrType {
			key, data, err = msgp.ReadStringBytes(data)
		} else {
			data, err = msgp.Skip(data)
		}
		if err == nil {
			data, err = read(key, data)
		}
	}
	return data, err
}

// eachElement is [eachField] for an array.
func eachElement(data []byte, read func(element []byte) ([]byte, error)) ([]byte, error) {
	count, data, err := msgp.ReadArrayHeaderBytes(data)
	for ; err == nil && count > 0; count-- {
		data, err = read(data)
	}
	return data, err
}

func msgpackCause(err error) error {
	if errors.Is(err, msgp.ErrShortBytes) {
		return errors.New("it is cut short")
	}
	return err
}

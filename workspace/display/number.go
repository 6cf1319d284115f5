package display

import (
	"fmt"
	"strconv"
)

// Count gives a number with its noun, in the plural where it must be.
func Count(n int, noun string) string { return strconv.Itoa(n) + " " + Plural(n, noun) }

// Plural returns noun as it is for one, and with an s for any other n.
func Plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Number writes n, which is not negative, with thousands separators.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Size gives a number of bytes in the largest unit that fits.
func Size(bytes int64) string {
	if bytes < 1024 {
		return Count(int(bytes), "byte")
	}
	value, unit := float64(bytes)/1024, 0
	for ; value >= 1024; unit++ {
		value /= 1024
	}
	return fmt.Sprintf("%.1f %ciB", value, "KMGTPE"[unit])
}

// Package software_test runs check on stand-ins for the software that people really run.
package software_test

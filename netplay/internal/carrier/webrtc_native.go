//go:build !js

package carrier

// SystemWebRTC is nil outside a browser, where there is plain UDP.
func SystemWebRTC() DialWebRTC { return nil }

"""Real links: TLS, WebSocket and pairing."""

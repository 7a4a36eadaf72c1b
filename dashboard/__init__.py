"""What people see: the server, sign-in, the HTTP API, the capture page and the views."""

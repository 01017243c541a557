"""The web app: pages rendered on the server, and forms that call what the API calls."""

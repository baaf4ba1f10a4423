/** HTTP, the WebSocket and the viewer. The server is a consumer of the history like any other. */
package dev.turnlog.server;

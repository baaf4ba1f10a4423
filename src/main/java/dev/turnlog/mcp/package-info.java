/** The history as tools for agents, by the Model Context Protocol. */
package dev.turnlog.mcp;

/** Takes input from hosts that have only HTTPS and a token, and admits each to its own threads alone. */
package dev.turnlog.gateway;

/** What model requests cost in dollars. Prices change, so a cost is worked out when it is read and never stored. */
package dev.turnlog.read.cost;

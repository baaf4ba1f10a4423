package dev.turnlog.server;

import dev.turnlog.ingest.remote.Sender;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.IOException;

/** What answers a path. Its kind says which tokens may ask, so no route can be added without that choice. */
sealed interface Route {
    /** Needs no token, and holds nothing of the history. */
    record Open(Handler handler) implements Route {}

    /** Figures for monitoring. The handler learns whether it may name threads. */
    record Monitoring(Figures handler) implements Route {}

    /** Tells of the whole set, so it needs a token without limits. */
    record WholeSet(Handler handler) implements Route {}

    /** Reads the history, and is given no more of it than the token may see. */
    record History(Reading handler) implements Route {}

    /** Takes input by {@code POST}, from a token to ship with. */
    record Shipping(Taking handler) implements Route {}

    interface Taking {
        void answer(Context context, Sender sender) throws IOException, InterruptedException;
    }

    interface Figures {
        void answer(Context context, boolean mayNameThreads) throws IOException, InterruptedException;
    }

    interface Reading {
        void answer(Context context, ScopedHistory history) throws IOException, InterruptedException;
    }
}

package dev.turnlog.read.search;

import dev.turnlog.model.View;
import dev.turnlog.read.format.AddressedPart;
import dev.turnlog.read.mirror.StoredConversation;
import java.util.Optional;
import java.util.function.Function;

/** Gives a hit its text. The index does not keep a second copy of what the mirror can give quickly. */
interface PassageTexts {
    /** The text as it is now. It is empty if the message has changed since it was indexed, and has no such passage. */
    Optional<String> find(String threadId, View view, String messageId, String part, String field);

    interface Threads {
        Optional<Optional<String>> read(String threadId, Function<StoredConversation, Optional<String>> reading);
    }

    static PassageTexts in(Threads threads) {
        return (threadId, view, messageId, part, field) -> threads.read(
                        threadId,
                        conversation -> conversation
                                .message(view, messageId)
                                .flatMap(message -> AddressedPart.find(message.parts(), part))
                                .map(found -> Passage.textOf(found, field)))
                .flatMap(Function.identity());
    }
}

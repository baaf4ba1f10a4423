package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.Outline;
import dev.turnlog.streams.engine.StoreTables.At;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.function.Predicate;

/** The slots of a generation's messages as a list. Only those near the last ones asked for are in memory. */
final class StoredSlots extends AbstractList<Slot> implements RandomAccess {
    private static final int BLOCK = 64;
    private static final int HELD_BLOCKS = 512;

    private final ThreadUpdate thread;
    private final String generation;
    private final List<Long> blockStarts = new ArrayList<>();
    private final Map<Integer, List<Slot>> held = new LinkedHashMap<>(16, 0.75f, true);
    private int size;

    StoredSlots(ThreadUpdate thread, String generation) {
        this.thread = thread;
        this.generation = generation;
        scan(0, slot -> {
            if (size % BLOCK == 0) {
                blockStarts.add(slot.position());
            }
            if (size < BLOCK * HELD_BLOCKS) {
                held.computeIfAbsent(size / BLOCK, block -> new ArrayList<>(BLOCK))
                        .add(slot);
            }
            return ++size > 0;
        });
    }

    private void scan(long from, Predicate<Slot> visitor) {
        thread.scan(
                StoreTables.SLOTS,
                new At(generation, from),
                new At(generation, Long.MAX_VALUE),
                (key, slot) -> slot.outline() == null || visitor.test(slot));
    }

    @Override
    public Slot get(int index) {
        List<Slot> block = held.get(index / BLOCK);
        if (block == null) {
            var read = new ArrayList<Slot>(BLOCK);
            scan(blockStarts.get(index / BLOCK), slot -> read.add(slot) && read.size() < BLOCK);
            held.remove(held.keySet().iterator().next());
            held.put(index / BLOCK, read);
            block = read;
        }
        return block.get(index % BLOCK);
    }

    @Override
    public int size() {
        return size;
    }

    List<Outline> outlines() {
        return new AbstractList<>() {
            @Override
            public Outline get(int index) {
                return requireNonNull(StoredSlots.this.get(index).outline());
            }

            @Override
            public int size() {
                return size;
            }
        };
    }
}

package android.os;

import java.util.ArrayDeque;

/** Stands in for the platform's class: prints each section, and fails on an end without a begin. */
public final class Trace {
    private static final ArrayDeque<String> open = new ArrayDeque<>();

    private Trace() {}

    public static void beginSection(String name) {
        open.push(name);
        System.out.println("> " + name);
    }

    public static void endSection() {
        System.out.println("< " + open.pop());
    }
}

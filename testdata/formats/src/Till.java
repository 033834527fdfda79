package com.example.shop;

import java.util.concurrent.locks.LockSupport;

/** Computes, allocates, recurses, waits for a monitor and parks, for Java Flight Recorder. */
public class Till {
    static final class Drawer {}

    static final Drawer drawer = new Drawer();
    static volatile Object kept;

    static long sum(long seed) {
        for (int i = 0; i < 200000; i++)
            seed = seed * 31 + i;
        return seed;
    }

    static long descend(int depth) {
        return depth == 0 ? sum(depth) : descend(depth - 1) + 1;
    }

    static void serve(long nanos) {
        for (long end = System.nanoTime() + nanos; System.nanoTime() < end;) {
            synchronized (drawer) {
                for (int i = 0; i < 60; i++)
                    kept = sum(i) + descend(i % 6 == 0 ? 70 : 0);
            }
            for (int i = 0; i < 100; i++)
                kept = new byte[4096];
            LockSupport.parkNanos(drawer, 12000000);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread clerk = new Thread(() -> serve(400000000), "clerk");
        clerk.start();
        serve(400000000);
        clerk.join();
    }
}

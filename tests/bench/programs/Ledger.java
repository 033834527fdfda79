import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A program for the flight recorder: java Ledger.java SECONDS. Threads share one sorted map. */
public class Ledger {
    static final TreeMap<String, Long> accounts = new TreeMap<>();

    static long book(Random random) {
        String names = random.ints(20, 0, 5000).sorted().mapToObj(n -> String.format("a%04d", n))
            .collect(Collectors.joining(","));
        synchronized (accounts) {
            for (String name : names.split(","))
                accounts.merge(name, 1L, Long::sum);
            return accounts.size();
        }
    }

    // These call each other at random, so that the stacks are many.
    static long debit(Random random, int depth) {
        return depth == 0 ? book(random) : route(random, depth - 1) - 1;
    }

    static long credit(Random random, int depth) {
        return depth == 0 ? book(random) : route(random, depth - 1) + 1;
    }

    static long route(Random random, int depth) {
        return random.nextBoolean() ? debit(random, depth) : credit(random, depth);
    }

    public static void main(String[] arguments) {
        long deadline = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000_000;
        for (int seed = 0; seed < 3; seed++) {
            Random random = new Random(seed);
            new Thread(() -> {
                while (System.nanoTime() < deadline)
                    route(random, random.nextInt(10));
            }).start();
        }
    }
}

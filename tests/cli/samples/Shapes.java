import java.util.function.IntSupplier;

/** Bodies that a marker must not change. Each line with "yes" or "no" is given to mark --at. */
public class Shapes {
    static class Base {
        Base(int size) { // yes
            System.out.println("base " + size);
        }
    }

    static final class Derived extends Base {
        final int size;

        Derived(int size) { // yes
            super(
                size + 1);
            this.size = size;
        }

        Derived() { // yes
            this(3);
        }
    }

    static int early(int n) { // yes
        if (n < 0) {
            return -1;
        }
        while (true) {
            if (++n > 3) return n;
        }
    }

    static void fails() { // yes
        throw new IllegalStateException("} {");
    }

    static int lambda() { // yes
        IntSupplier later = () -> {
            return 7;
        };
        return later.getAsInt();
    }

    static String block() { // yes
        /* } */
        return """
            try { // echolot:mark
            }""";
    }

    static int oneLine() { return 1; } // no

    public static void main(String[] args) { // yes
        System.out.println(new Derived().size + " " + early(-1) + " " + early(0));
        try {
            fails();
        } catch (IllegalStateException expected) {
            System.out.println(expected.getMessage());
        }
        System.out.println(lambda() + oneLine() + block());
    }
}

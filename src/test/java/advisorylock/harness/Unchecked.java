package advisorylock.harness;

import java.util.concurrent.Callable;

/** Lets scenarios read without {@code throws}: any failure of the plumbing fails the test anyway. */
public final class Unchecked {
    private Unchecked() {}

    public interface Action {
        void run() throws Exception;
    }

    public static <T> T get(Callable<T> call) {
        try {
            return call.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static void run(Action action) {
        get(() -> {
            action.run();
            return null;
        });
    }
}

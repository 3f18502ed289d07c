package advisorylock.harness;

/** What a finished command left behind. */
public record Result(int exitCode, String stdout, String stderr) {
    public String output() {
        return stdout + stderr;
    }

    public Result orFail() {
        if (exitCode != 0) {
            throw new AssertionError("Exit code " + exitCode + ":\n" + output());
        }
        return this;
    }
}

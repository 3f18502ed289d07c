package advisorylock.web;

import java.util.LinkedHashMap;
import java.util.Map;

/** Counts the memory of the answers that are being sent, so that clients who stop reading cannot fill the heap. */
final class ResponseMemoryBudget {
    private final long limitBytes;

    /** Oldest first. */
    private final Map<Thread, Integer> bytesBySender = new LinkedHashMap<>();

    private long totalBytes;

    ResponseMemoryBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** The calling thread is about to send this answer. */
    synchronized Answer add(Answer answer) {
        bytesBySender.put(Thread.currentThread(), answer.body().length);
        totalBytes += answer.body().length;
        return answer;
    }

    /** Forgets the thread's answer, if it has one. */
    synchronized void remove(Thread sender) {
        totalBytes -= bytesBySender.getOrDefault(sender, 0);
        bytesBySender.remove(sender);
    }

    synchronized boolean isFull() {
        return totalBytes > limitBytes;
    }

    /** Hangs up on the slowest readers. The last one is spared, since a single answer may be over the limit. */
    synchronized void makeRoom() {
        while (isFull() && bytesBySender.size() > 1) {
            Thread slowest = bytesBySender.keySet().iterator().next();
            remove(slowest);
            // An interrupt closes the connection that a thread is writing to.
            slowest.interrupt();
        }
    }
}

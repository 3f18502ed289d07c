/** What {@code ./demo} runs. It lives in test scope because the shipped program takes no locks and starts no servers. */
package advisorylock.demo;

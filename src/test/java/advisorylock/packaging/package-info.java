/** The ways to install the exporter: the archive with its launcher and unit, the image's runtime, and the Helm chart. */
package advisorylock.packaging;

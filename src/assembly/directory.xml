<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>directory</id>
  <includeBaseDirectory>false</includeBaseDirectory>
  <componentDescriptors>
    <componentDescriptor>contents.xml</componentDescriptor>
  </componentDescriptors>
</assembly>

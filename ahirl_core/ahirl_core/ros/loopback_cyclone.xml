<?xml version="1.0" encoding="UTF-8"?>
<!-- Cyclone DDS sends from loopback alone, so it can answer no other host. -->
<CycloneDDS xmlns="https://cdds.io/config">
  <Domain Id="any">
    <General>
      <Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>
    </General>
  </Domain>
</CycloneDDS>

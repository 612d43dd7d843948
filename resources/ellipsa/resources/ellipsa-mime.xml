<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-ellipsa-project">
    <comment>Ellipsa project</comment>
    <sub-class-of type="application/json"/>
    <icon name="ellipsa"/>
    <glob pattern="*.ellipsa"/>
  </mime-type>
</mime-info>

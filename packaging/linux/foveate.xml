<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-foveate">
    <comment>Foveate project</comment>
    <icon name="foveate"/>
    <glob pattern="*.foveate"/>
  </mime-type>
</mime-info>

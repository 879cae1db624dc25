<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-streamscope-trace">
    <comment>Streamscope trace</comment>
    <icon name="streamscope"/>
    <glob pattern="*.sstrace"/>
    <glob pattern="*.sstrace.gz" weight="60"/>
    <magic>
      <match type="string" offset="0" value="{&quot;type&quot;:&quot;header&quot;,&quot;format&quot;:&quot;sstrace&quot;"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-streamscope-workbook">
    <comment>Streamscope workbook</comment>
    <icon name="streamscope"/>
    <glob pattern="*.ssbook"/>
  </mime-type>
</mime-info>

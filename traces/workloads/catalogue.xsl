<?xml version="1.0"?>
<!-- Turns the catalogue into a page of books by subject, with an index of authors. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html"/>
  <xsl:key name="author" match="author" use="@id"/>
  <xsl:key name="books-on" match="book" use="@subject"/>
  <xsl:key name="books-by" match="book" use="by/@author"/>

  <xsl:template match="/catalogue">
    <html>
      <body>
        <xsl:apply-templates mode="subject"
            select="book[count(. | key('books-on', @subject)[1]) = 1]">
          <xsl:sort select="@subject"/>
        </xsl:apply-templates>
        <xsl:apply-templates select="author">
          <xsl:sort select="name"/>
        </xsl:apply-templates>
      </body>
    </html>
  </xsl:template>

  <xsl:template match="book" mode="subject">
    <xsl:variable name="books" select="key('books-on', @subject)"/>
    <h2><xsl:value-of select="concat(@subject, ': ', count($books), ' books')"/></h2>
    <xsl:apply-templates select="$books">
      <xsl:sort select="@year" data-type="number"/>
      <xsl:sort select="title"/>
    </xsl:apply-templates>
  </xsl:template>

  <xsl:template match="book">
    <div id="{@id}">
      <h3>
        <xsl:call-template name="capitalise">
          <xsl:with-param name="text" select="title"/>
        </xsl:call-template>
      </h3>
      <xsl:for-each select="key('author', by/@author)">
        <a href="#{@id}"><xsl:value-of select="name"/></a>
      </xsl:for-each>
      <xsl:value-of select="concat(@year, ', ', format-number(@price * 1.2, '#0.00'), ', ')"/>
      <xsl:call-template name="capitalise">
        <xsl:with-param name="text" select="keywords"/>
      </xsl:call-template>
      <xsl:apply-templates select="review[@stars > 2]"/>
    </div>
  </xsl:template>

  <xsl:template match="review">
    <p title="{substring('*****', 1, @stars)}"><xsl:apply-templates/></p>
  </xsl:template>

  <xsl:template match="em">
    <i><xsl:value-of select="normalize-space()"/></i>
  </xsl:template>

  <xsl:template match="author">
    <xsl:variable name="books" select="key('books-by', @id)"/>
    <xsl:variable name="titles">
      <xsl:for-each select="$books">
        <xsl:sort select="title"/>
        <xsl:value-of select="concat(title, ' (', @year, '); ')"/>
      </xsl:for-each>
    </xsl:variable>
    <p id="{@id}">
      <xsl:value-of select="concat(name, ', ', sum($books/review/@stars), ' stars: ',
                                   substring($titles, 1, 120))"/>
    </p>
  </xsl:template>

  <xsl:template name="capitalise">
    <xsl:param name="text"/>
    <xsl:variable name="first" select="substring-before(concat($text, ' '), ' ')"/>
    <xsl:value-of select="concat(translate(substring($first, 1, 1), 'abcdefghijklmnopqrstuvwxyz',
                                           'ABCDEFGHIJKLMNOPQRSTUVWXYZ'),
                                 substring($first, 2), ' ')"/>
    <xsl:if test="contains($text, ' ')">
      <xsl:call-template name="capitalise">
        <xsl:with-param name="text" select="substring-after($text, ' ')"/>
      </xsl:call-template>
    </xsl:if>
  </xsl:template>
</xsl:stylesheet>
